"""What every source of masks offers."""

from collections.abc import Sequence
from typing import Protocol

from comnivore.arrays import Bools
from comnivore.kinds.image.files import ImageSource
from comnivore.kinds.image.picture import Picture

FINE_SIDE = 64
"""The side of the grid that masks drawn pixel by pixel are kept on."""


class MaskSource(Protocol):
    """A part that finds the subject of whole, unchanged images."""

    @property
    def identity(self) -> str:
        """Everything but the image that its masks depend on."""

    def find(self, pictures: Sequence[Picture], sources: Sequence[ImageSource]) -> Bools:
        """Shape (n, side, side): True on the subject."""
