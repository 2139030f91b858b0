"""Candidate sets for many images: read from the cache, and computed where it lacks them."""

import math
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from comnivore.arrays import Floats, Ints
from comnivore.encoders.cache import EmbeddingCache, allocate
from comnivore.encoders.devices import GPU_BATCH
from comnivore.encoders.workers import map_blocks
from comnivore.errors import InputError
from comnivore.features.candidate_sets import CandidateSet
from comnivore.kinds.image.block import (
    Block,
    UnreadableImage,
    encode_block,
    needs_full_size,
    open_picture,
)
from comnivore.kinds.image.files import ImageSource, check_images, image_digests
from comnivore.kinds.image.masks.files import MaskFiles
from comnivore.kinds.image.masks.source import MaskSource
from comnivore.progress import track

_BLOCK_ROWS = 8
_TINY_BLOCK_ROWS = 256
_TINY_SIDE = 64


def encode_images(images: Sequence[ImageSource], sets: Sequence[CandidateSet]) -> dict[str, Floats]:
    """A float32 matrix for each set, by name, with a row for each image."""
    job = _Job(images, sets)
    missing = job.missing_rows()
    try:
        with closing(job.run(missing)) as finished:
            for _ in track(finished, "Encoding images", len(missing)):
                pass
    except UnreadableImage:
        # Name all such images, so that one round of mending is enough.
        check_images([images[row] for row in job.missing_rows()])
        raise
    return {name: rows.matrix for name, rows in job.vectors.items()}


def identity_of(candidate_set: CandidateSet) -> str | None:
    """Everything but the image that the vectors depend on, or None if they are not cached."""
    encoder, view = candidate_set.encoder.identity, candidate_set.view.identity
    return None if encoder is None or view is None else f"{encoder} of {view}"


class _CachedMatrix:
    """A matrix that is being filled, and the cache behind it if it has an identity."""

    def __init__(self, identity: str | None, keys: Sequence[str], dtype: DTypeLike) -> None:
        self._keys = keys
        self._cache = EmbeddingCache(identity, dtype) if identity else None
        if self._cache:
            self.matrix, self.known = self._cache.fetch(keys)
        else:
            self.matrix, self.known = allocate(len(keys), 0, dtype), np.zeros(len(keys), dtype=bool)

    def fill(self, rows: Ints, values: NDArray[Any], what: str) -> None:
        if not self.matrix.size:
            self.matrix = allocate(len(self.known), values.shape[1], self.matrix.dtype)
        if not 0 < values.shape[1] == self.matrix.shape[1] or not np.isfinite(values).all():
            raise InputError(f"{what} must give the same count of finite numbers for every image.")
        self.matrix[rows], self.known[rows] = values, True
        if self._cache:
            self._cache.store([self._keys[row] for row in rows], values)


class _Job:
    """Only this process touches the cache, so a cluster's workers need not share it."""

    def __init__(self, images: Sequence[ImageSource], sets: Sequence[CandidateSet]) -> None:
        self._images, self._sets = images, sets
        self._is_cheap = not any(identity_of(each) or each.view.masks for each in sets)
        self._digests = [""] * len(images) if self._is_cheap else image_digests(images)
        self.vectors = {
            each.name: _CachedMatrix(identity_of(each), self._keys(each.view.masks), np.float32)
            for each in sets
        }
        unfinished = [each for each in sets if not self.vectors[each.name].known.all()]
        sources = {source.identity: source for each in unfinished for source in each.view.masks}
        self._masks = {key: _CachedMatrix(key, self._keys([sources[key]]), bool) for key in sources}

    def missing_rows(self) -> Ints:
        return np.flatnonzero(~np.all([rows.known for rows in self.vectors.values()], axis=0))

    def run(self, missing: Ints) -> Generator[int, None, None]:
        """Compute the missing rows, and yield each once it is safely in the cache."""
        groups = list(self._groups(missing))
        with closing(map_blocks(encode_block, map(self._block, groups))) as results:
            for rows, (vectors, masks) in zip(groups, results, strict=True):
                for key, found in masks.items():
                    self._masks[key].fill(rows, found.reshape(len(rows), -1), key)
                for name, values in vectors.items():
                    self.vectors[name].fill(rows, values, f"The candidate set {name}")
                yield from rows

    def _keys(self, masks: Sequence[MaskSource]) -> list[str]:
        """What each row's result depends on: its image, and any file that holds its mask."""
        parts = [mask.digests(self._images) for mask in masks if isinstance(mask, MaskFiles)]
        return list(map("".join, zip(self._digests, *parts, strict=True)))

    def _groups(self, missing: Ints) -> Iterator[Ints]:
        """The rows of each block, which all lack the same things."""
        tables = (*self.vectors.values(), *self._masks.values())
        known = np.column_stack([table.known[missing] for table in tables])
        patterns, pattern = np.unique(known, axis=0, return_inverse=True)
        for index in range(len(patterns)):
            rows, size = missing[pattern.ravel() == index], self._block_rows()
            yield from (rows[start : start + size] for start in range(0, len(rows), size))

    def _block_rows(self) -> int:
        if any(getattr(each.encoder, "precision", None) == "fp16" for each in self._sets):
            return GPU_BATCH
        if self._is_cheap and max(open_picture(self._images[0]).image.size) <= _TINY_SIDE:
            return _TINY_BLOCK_ROWS
        return 1 if any(map(needs_full_size, self._sets)) else _BLOCK_ROWS

    def _block(self, rows: Ints) -> Block:
        sources = [self._images[row] for row in rows]
        return Block(
            # A cluster's workers may have started in another folder.
            [source.absolute() if isinstance(source, Path) else source for source in sources],
            [each for each in self._sets if not self.vectors[each.name].known[rows[0]]],
            {
                key: masks.matrix[rows].reshape(len(rows), math.isqrt(masks.matrix.shape[1]), -1)
                for key, masks in self._masks.items()
                if masks.known[rows[0]]
            },
        )
