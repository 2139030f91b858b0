"""The encoder that needs no weights."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from PIL import Image

from comnivore.arrays import Floats
from comnivore.errors import InputError
from comnivore.kinds.image.files import ImageSource, open_image
from comnivore.kinds.image.picture import Picture

_LARGEST_SIDE = 16
_LARGEST_CHOSEN_SIDE = 64
_SAMPLED_IMAGES = 9


@dataclass(frozen=True)
class Pixels:
    """The red, green and blue of a square thumbnail, from 0 to 1."""

    side: int

    name = "pixels"
    # Reading the cache would take as long as encoding.
    identity = None

    @classmethod
    def suited_to(cls, images: Sequence[ImageSource]) -> "Pixels":
        """Tiny images keep their size, and others shrink by a whole factor: 28 pixels to 14."""
        sides = []
        for image in images[:_SAMPLED_IMAGES]:
            # Encoding names all the unreadable images at once.
            with suppress(InputError):
                sides.append(max(open_image(image).size))
        side = float(np.median(sides or [_LARGEST_SIDE]))
        return cls(round(side / math.ceil(side / _LARGEST_SIDE)))

    @classmethod
    def parse(cls, text: str) -> "Pixels":
        """A side of the user's choosing, as in "pixels:32"."""
        side = text.partition(":")[2]
        if not side.isdecimal() or not 0 < int(side) <= _LARGEST_CHOSEN_SIDE:
            raise InputError(f"The side in {text!r} must be from 1 to {_LARGEST_CHOSEN_SIDE}.")
        return cls(int(side))

    def encode(self, pictures: Sequence[Picture]) -> Floats:
        size = (self.side, self.side)
        thumbnails = b"".join(
            picture.flattened().resize(size, Image.Resampling.BOX).tobytes() for picture in pictures
        )
        return np.frombuffer(thumbnails, np.uint8).reshape(len(pictures), -1) / np.float32(255)
