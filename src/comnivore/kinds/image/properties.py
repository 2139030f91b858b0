"""Cheap properties of an image that often give away where or how it was taken."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from comnivore.arrays import Floats
from comnivore.kinds.image.picture import Picture
from comnivore.shortcuts.nuisance import Nuisance

COLOUR = "colour"
_CORNERS = ("top left corner", "top right corner", "bottom left corner", "bottom right corner")
_WIDTHS = {COLOUR: 7, "brightness": 3, "sharpness": 1, "image size": 2} | dict.fromkeys(_CORNERS, 4)
PROPERTIES = tuple(_WIDTHS)
_CORNER_SHARE = 1 / 8
# Red against green, and both against blue.
_OPPONENTS = np.array([[1, 0.5], [-1, 0.5], [0, -1]], dtype=np.float32)


@dataclass(frozen=True)
class Properties:
    """An encoder that measures the properties on a thumbnail of `side` pixels."""

    side: int
    cached: bool

    name = "properties"

    @property
    def identity(self) -> str | None:
        return f"properties 1 {self.side}" if self.cached else None

    def encode(self, pictures: Sequence[Picture]) -> Floats:
        size = (self.side, self.side)
        thumbnails = [picture.image.resize(size, Image.Resampling.BOX) for picture in pictures]
        pixels = np.array(thumbnails).transpose(0, 3, 1, 2).astype(np.float32, order="C") / 255
        ranked = np.sort(pixels.reshape(len(pixels), 3, -1), axis=2)
        tail = self.side**2 // 100
        tones = np.stack([ranked[..., tail], ranked.mean(axis=2), ranked[..., -1 - tail]], axis=1)
        brightness = tones.mean(axis=2)
        # A tint shows best in the shadows and highlights, which are otherwise near grey.
        hues = (tones @ _OPPONENTS) / (brightness[:, 1:].max(axis=1) + 0.02)[:, None, None]
        saturation = np.ptp(pixels, axis=1).mean(axis=(1, 2)) / (brightness[:, 1] + 0.02)
        columns = [
            hues.reshape(len(hues), -1),
            saturation,
            brightness,
            [self._sharpness(picture.image) for picture in pictures],
            np.log([picture.original_size for picture in pictures]),
            *self._corners(pixels),
        ]
        return np.column_stack(columns).astype(np.float32)

    def _sharpness(self, image: Image.Image) -> float:
        """How much of the contrast in the middle of the image lies between neighbouring pixels."""
        across, down = (max((length - 2 * self.side) // 2, 0) for length in image.size)
        middle = image.crop((across, down, image.width - across, image.height - down))
        grey = np.asarray(middle.convert("F")).ravel()
        steps, offsets = grey[1:] - grey[:-1], grey - grey.mean()
        return float(np.log((steps @ steps + len(grey)) / (offsets @ offsets + len(grey))))

    def _corners(self, pixels: Floats) -> list[Floats]:
        """The colour and contrast of each corner, where stamps and markers sit."""
        reach = max(round(self.side * _CORNER_SHARE), 1)
        ends = (slice(reach), slice(-reach, None))
        corners = [pixels[:, :, rows, columns] for rows in ends for columns in ends]
        return [np.c_[each.mean(axis=(2, 3)), each.std(axis=(2, 3)).mean(1)] for each in corners]


def property_nuisances(measured: Floats) -> list[Nuisance]:
    """A nuisance for each property in what `Properties` measured."""
    blocks = np.split(measured, np.cumsum(list(_WIDTHS.values()))[:-1], axis=1)
    return [
        Nuisance(name, "property", block, usual=True)
        for name, block in zip(_WIDTHS, blocks, strict=True)
    ]
