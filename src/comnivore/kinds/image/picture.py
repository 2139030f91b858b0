"""An image on its way through a view, with the part of it that an encoder may see."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
from PIL import Image

from comnivore.arrays import Bools, Floats, Ints

Box: TypeAlias = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of the picture's width and height."""

GREY = (128, 128, 128)
_FINE_GRID = 224
_SAMPLES_PER_CELL = 8
_KEPT_SHARE = 0.4


@dataclass(frozen=True, eq=False)
class Picture:
    """An RGB image and its masks. A mask is a grid of any shape, laid over the whole image."""

    image: Image.Image
    keep: Bools | None = None
    """What the encoder may see; None means all."""
    subjects: Mapping[str, Bools] = field(default_factory=dict)
    """Where the subject is, by the identity of each source of masks that the views use."""
    original_size: tuple[int, int] = (0, 0)
    """The width and height of the user's image, before reduced decoding or any view."""
    outputs: dict[str, Any] = field(default_factory=dict, init=False)
    """What models have made of this very picture, so that none runs on it twice."""

    def keeping(self, mask: Bools) -> "Picture":
        """The picture with all outside `mask` hidden too."""
        if self.keep is not None:
            mask = _resample(self.keep, _FINE_GRID) & _resample(mask, _FINE_GRID)
        return replace(self, keep=mask)

    def cropped(self, box: Box) -> "Picture":
        """The part in `box`. Whatever of the box lies outside the image is hidden."""
        left, top, right, bottom = (
            round(share * length) for share, length in zip(box, self.image.size * 2, strict=True)
        )
        image = Image.new("RGB", (max(right - left, 1), max(bottom - top, 1)), GREY)
        image.paste(self.image, (-left, -top))
        keep = self.keep
        if keep is None and (min(box) < 0 or max(box) > 1):
            keep = np.ones((1, 1), dtype=bool)
        return replace(
            self,
            image=image,
            keep=None if keep is None else _resample(keep, _FINE_GRID, box),
            subjects={key: _resample(mask, _FINE_GRID, box) for key, mask in self.subjects.items()},
        )

    def kept_patches(self, side: int) -> Bools:
        """Which of `side` by `side` patches are mostly kept; failing that, those most kept."""
        if self.keep is None:
            return np.ones((side, side), dtype=bool)
        share = coverage(self.keep, side)
        return np.asarray(
            share > _KEPT_SHARE if share.max() > _KEPT_SHARE else share == share.max()
        )

    def flattened(self) -> Image.Image:
        """The image, grey where it is hidden."""
        if self.keep is None:
            return self.image
        mask = Image.fromarray(self.keep).resize(self.image.size, Image.Resampling.NEAREST)
        return Image.composite(self.image, Image.new("RGB", self.image.size, GREY), mask)


def coverage(mask: Bools, side: int) -> Floats:
    """The share of each of `side` by `side` cells that the mask covers."""
    fine = _resample(mask, side * _SAMPLES_PER_CELL)
    cells = fine.reshape(side, _SAMPLES_PER_CELL, side, _SAMPLES_PER_CELL)
    return np.asarray(cells.mean(axis=(1, 3)))


def _resample(mask: Bools, side: int, box: Box = (0, 0, 1, 1)) -> Bools:
    """The mask at the centres of `side` by `side` cells that tile `box`; False outside it."""
    left, top, right, bottom = box
    centres = (np.arange(side) + 0.5) / side

    def cells(start: float, stop: float, length: int) -> Ints:
        inside = np.floor((start + centres * (stop - start)) * length).astype(np.intp)
        return np.clip(inside, -1, length) + 1

    rows, columns = cells(top, bottom, mask.shape[0]), cells(left, right, mask.shape[1])
    return np.pad(mask, 1).take(rows, axis=0).take(columns, axis=1)
