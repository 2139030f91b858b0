"""The views that need no mask."""

from dataclasses import dataclass, replace

import numpy as np
from PIL import Image, ImageFilter

from comnivore.errors import InputError
from comnivore.kinds.image.files import open_image
from comnivore.kinds.image.own_code import call_on_image
from comnivore.kinds.image.picture import Box, Picture
from comnivore.storage.supplied import Supplied

_USUAL_SIDE = 224


@dataclass(frozen=True)
class Grayscale:
    """Brightness without colour."""

    identity = "grayscale"

    def __call__(self, picture: Picture) -> Picture:
        return replace(picture, image=picture.image.convert("L").convert("RGB"))


@dataclass(frozen=True)
class BlackAndWhite:
    """White where the brightness is above `level`, a share of the picture's own range.

    A fixed level would draw a green shape thicker than a red one, and so keep the colour.
    """

    level: float

    @property
    def identity(self) -> str:
        return f"bw {self.level}"

    def __call__(self, picture: Picture) -> Picture:
        brightness = np.asarray(picture.image.convert("F"))
        darkest, brightest = brightness.min(), brightness.max()
        white = brightness > darkest + self.level * (brightest - darkest)
        return replace(picture, image=Image.fromarray(white).convert("RGB"))


@dataclass(frozen=True)
class Blur:
    """A Gaussian blur. `radius` is in pixels of the picture scaled to a short side of 224."""

    radius: float

    @property
    def identity(self) -> str:
        return f"blur {self.radius}"

    def __call__(self, picture: Picture) -> Picture:
        blur = ImageFilter.GaussianBlur(self.radius * min(picture.image.size) / _USUAL_SIDE)
        return replace(picture, image=picture.image.filter(blur))


@dataclass(frozen=True)
class Crop:
    """Only what is in the box."""

    box: Box

    @property
    def identity(self) -> str:
        return f"crop {self.box}"

    def __call__(self, picture: Picture) -> Picture:
        return picture.cropped(self.box)


@dataclass(frozen=True)
class Cover:
    """All but what is in the box."""

    box: Box

    @property
    def identity(self) -> str:
        return f"cover {self.box}"

    def __call__(self, picture: Picture) -> Picture:
        width, height = picture.image.size
        corners = np.array(self.box) * (width, height, width, height)
        (left, top), (right, bottom) = np.floor(corners[:2]), np.ceil(corners[2:])
        outside = np.ones((height, width), dtype=bool)
        outside[int(top) : int(bottom), int(left) : int(right)] = False
        # A patch that is only partly covered is still encoded, so the pixels go too.
        painted = Picture(picture.image, outside).flattened()
        return replace(picture, image=painted).keeping(outside)


@dataclass(frozen=True)
class OwnView:
    """The user's function from a PIL image to a PIL image or an array of pixels."""

    function: Supplied

    # Nothing tells us when the user's code, or anything that it reads, has changed.
    identity = None

    def __call__(self, picture: Picture) -> Picture:
        result = call_on_image(self.function, picture)
        if not isinstance(result, Image.Image | np.ndarray):
            raise InputError(
                f"The view {self.function.name} must return an image, not {type(result).__name__}."
            )
        return replace(picture, image=open_image(result), keep=None)
