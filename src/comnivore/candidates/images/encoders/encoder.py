"""What every image encoder offers."""

from collections.abc import Sequence
from typing import Protocol

from comnivore.arrays import Floats
from comnivore.candidates.images.picture import Picture


class Encoder(Protocol):
    """A part that turns pictures into vectors. Several threads may call it at once."""

    @property
    def name(self) -> str:
        """As the user reads it."""

    @property
    def identity(self) -> str | None:
        """Everything but the picture that its vectors depend on. With None they are not cached."""

    def encode(self, pictures: Sequence[Picture]) -> Floats:
        """Shape (n, d). No row may depend on another picture."""
