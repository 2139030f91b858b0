"""Frozen encoders of texts: a pretrained model at a pinned revision, or the user's own."""

import hashlib
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from comnivore.arrays import Floats
from comnivore.candidates.cache import EmbeddingCache
from comnivore.candidates.hub import find_checkpoint
from comnivore.candidates.texts.conversion import is_convertible
from comnivore.candidates.texts.splitting import split_sentences
from comnivore.candidates.texts.tower import Tower, unit_length
from comnivore.candidates.workers import map_blocks
from comnivore.errors import InputError
from comnivore.progress import track
from comnivore.storage.parts import part
from comnivore.storage.supplied import Supplied

MINILM = "sentence-transformers/all-MiniLM-L6-v2"

# Raise this with any change to tokenising, pooling or quantisation: it renews the cache.
_RECIPE = 1
_STRINGS_A_BLOCK = 64
_TEXTS_AT_ONCE = 5_000

_towers: dict[str, Tower] = {}
_loading = threading.Lock()


@part("sentence encoder")
@dataclass(frozen=True)
class SentenceEncoder:
    """The model is loaded when it first meets a string that the cache lacks."""

    name: str
    revision: str
    precision: Literal["int8", "fp32"]

    @classmethod
    def find(cls, name: str | Path, precision: str = "auto") -> "SentenceEncoder":
        """With "auto", int8 for the models that convert."""
        checkpoint = find_checkpoint(name)
        if "num_channels" in checkpoint.config:
            raise InputError(f"{name} is not a model of texts.")
        fast = precision == "auto" and is_convertible(checkpoint)
        return cls(checkpoint.name, checkpoint.revision, "int8" if fast else "fp32")

    def describe(self) -> dict[str, str]:
        return {"encoder": self.name, "revision": self.revision, "precision": self.precision}

    def encode(self, texts: Sequence[str]) -> Floats:
        """The mean over each text's sentences, so that every part of a long text counts."""
        means = [vectors.mean(axis=0) for vectors in self.each_sentence(texts)]
        return unit_length(np.array(means))

    def each_sentence(self, texts: Sequence[str]) -> Iterator[Floats]:
        """For each text, a unit vector a sentence. An empty text has one empty sentence."""
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            split = [
                split_sentences(text) or [""] for text in texts[start : start + _TEXTS_AT_ONCE]
            ]
            vectors = self.embed([sentence for sentences in split for sentence in sentences])
            yield from np.split(vectors, np.cumsum([len(sentences) for sentences in split[:-1]]))

    def embed(self, strings: Sequence[str]) -> Floats:
        """A unit vector for each string as a whole."""
        cache = EmbeddingCache(self._identity)
        distinct = list(dict.fromkeys(strings))
        stored, found = cache.fetch([_digest(string) for string in distinct])
        vectors = dict(zip(distinct, stored, strict=True))
        missing = [distinct[i] for i in np.flatnonzero(~found)]
        blocks = [
            missing[i : i + _STRINGS_A_BLOCK] for i in range(0, len(missing), _STRINGS_A_BLOCK)
        ]
        if blocks:
            results = track(map_blocks(self._embed, blocks), f"Encoding ({self.name})", len(blocks))
            for block, result in zip(blocks, results, strict=True):
                cache.store([_digest(string) for string in block], result)
                vectors.update(zip(block, result, strict=True))
        return np.array([vectors[string] for string in strings])

    @property
    def _identity(self) -> str:
        return f"text tower {_RECIPE} {self.revision} {self.precision}"

    def _embed(self, strings: Sequence[str]) -> Floats:
        with _loading:
            if self._identity not in _towers:
                checkpoint = find_checkpoint(self.name, self.revision)
                _towers[self._identity] = Tower(
                    checkpoint, self._identity, self.precision == "int8"
                )
        return _towers[self._identity].embed(strings)


@part("own text encoder")
@dataclass(frozen=True)
class OwnTextEncoder:
    """A function from a string to a vector."""

    function: Supplied

    @property
    def name(self) -> str:
        return self.function.name

    def describe(self) -> dict[str, str]:
        return {"encoder": self.name}

    def encode(self, texts: Sequence[str]) -> Floats:
        results = [self.function(text) for text in texts]
        problem = f"The encoder {self.name} must return as many finite numbers for every text."
        try:
            vectors = np.stack([np.asarray(result, np.float32).ravel() for result in results])
        except (TypeError, ValueError):
            raise InputError(problem) from None
        if not np.isfinite(vectors).all():
            raise InputError(problem)
        return vectors


def _digest(string: str) -> str:
    return hashlib.sha256(string.encode(errors="replace")).hexdigest()[:32]
