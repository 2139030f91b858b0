"""The fast path on a CPU: a vision transformer in int8, run on the kept patches only."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from PIL import Image

from comnivore.candidates.hub import Checkpoint
from comnivore.candidates.images.encoders.conversion import convert, patch_size
from comnivore.candidates.images.encoders.tower import Intake, Pass
from comnivore.candidates.images.picture import Picture
from comnivore.candidates.int8.runtime import calibrated, session


class Int8Tower:
    """One picture a call, so that an embedding is the same alone as in any batch."""

    def __init__(self, checkpoint: Checkpoint, identity: str) -> None:
        self._intake = Intake.of(checkpoint)
        self._patch = patch_size(checkpoint)
        build = partial(convert, checkpoint, self._intake)
        self._session = session(identity, lambda: calibrated(build, map(self._feed, _patterns())))

    def run(self, pictures: Sequence[Picture]) -> list[Pass]:
        results = (self._session.run(None, self._feed(picture)) for picture in pictures)
        return [Pass(*(output[0] for output in outputs)) for outputs in results]

    def _feed(self, picture: Picture) -> dict[str, Any]:
        patch, grid = self._patch, self._intake.side // self._patch
        pixels = self._intake.square(picture.image)[: grid * patch, : grid * patch]
        patches = pixels.reshape(grid, patch, grid, patch, 3).swapaxes(1, 2).reshape(grid**2, -1)
        kept = np.flatnonzero(picture.kept_patches(grid)).astype(np.int64)
        return {"patches": patches[kept], "positions": kept}


def _patterns() -> Iterator[Picture]:
    """Blobs and tiles of colour, which show a model's outlying channels as well as photos do."""
    noise = hashlib.shake_128(b"patterns")
    smooth, sharp = Image.Resampling.BICUBIC, Image.Resampling.NEAREST
    for cells, resampling in ((3, smooth), (8, sharp), (24, smooth)):
        colours = Image.frombytes("RGB", (cells, cells), noise.digest(3 * cells**2))
        yield Picture(colours.resize((224, 224), resampling))
