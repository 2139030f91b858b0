"""A frozen model from Hugging Face or a local folder, at a pinned revision and precision."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from comnivore.arrays import Floats
from comnivore.candidates.devices import gpu
from comnivore.candidates.hub import Checkpoint, find_checkpoint
from comnivore.candidates.images.encoders.conversion import is_convertible
from comnivore.candidates.images.encoders.int8_tower import Int8Tower
from comnivore.candidates.images.encoders.torch_tower import TorchTower
from comnivore.candidates.images.encoders.tower import Pass, Tower, family
from comnivore.candidates.images.picture import Picture
from comnivore.candidates.workers import on_a_worker
from comnivore.storage.parts import part

DINOV2_SMALL = "facebook/dinov2-small"
SIGLIP = "google/siglip-base-patch16-224"

# Raise this with any change to preprocessing, pooling or quantisation: it renews the cache.
_RECIPE = 1

_towers: dict[str, Tower] = {}
_loading = threading.Lock()


@part("pretrained image encoder")
@dataclass(frozen=True)
class Pretrained:
    """The model is loaded when it first has a picture to encode, once a process."""

    name: str
    revision: str
    precision: Literal["int8", "fp16", "fp32"]

    @classmethod
    def find(cls, name: str | Path, precision: str = "auto") -> "Pretrained":
        """With "auto", half precision on a GPU; else int8 for the models that convert."""
        checkpoint = find_checkpoint(name)
        if precision == "auto" and on_a_worker(gpu):
            return cls(checkpoint.name, checkpoint.revision, "fp16")
        fast = precision == "auto" and is_convertible(checkpoint)
        return cls(checkpoint.name, checkpoint.revision, "int8" if fast else "fp32")

    @property
    def identity(self) -> str:
        return f"image tower {_RECIPE} {self.revision} {self.precision}"

    @property
    def checkpoint(self) -> Checkpoint:
        return find_checkpoint(self.name, self.revision)

    def encode(self, pictures: Sequence[Picture]) -> Floats:
        return np.stack([result.embedding for result in self.passes(pictures)])

    def passes(self, pictures: Sequence[Picture]) -> list[Pass]:
        """The model's pass over each picture. A pass that found the subject is used again."""
        new = [picture for picture in pictures if self.identity not in picture.passes]
        for picture, result in zip(new, self._tower().run(self._as_seen(new)), strict=True):
            picture.passes[self.identity] = result
        return [picture.passes[self.identity] for picture in pictures]

    def _as_seen(self, pictures: Sequence[Picture]) -> Sequence[Picture]:
        """DINOv2 does well with patches missing. Others lose much, so they see grey there."""
        if not pictures or family(self.checkpoint) == "dinov2":
            return pictures
        return [Picture(picture.flattened()) for picture in pictures]

    def _tower(self) -> Tower:
        with _loading:
            if self.identity not in _towers:
                _towers[self.identity] = (
                    Int8Tower(self.checkpoint, self.identity)
                    if self.precision == "int8"
                    else TorchTower(self.checkpoint, half=self.precision == "fp16")
                )
            return _towers[self.identity]
