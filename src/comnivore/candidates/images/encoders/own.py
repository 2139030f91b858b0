"""The user's own encoder."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from comnivore.arrays import Floats
from comnivore.candidates.images.own_code import call_on_image
from comnivore.candidates.images.picture import Picture
from comnivore.errors import InputError
from comnivore.storage.parts import part
from comnivore.storage.supplied import Supplied


@part("own image encoder")
@dataclass(frozen=True)
class OwnEncoder:
    """A function from a PIL image to a vector."""

    function: Supplied

    # Nothing tells us when the user's code, or anything that it reads, has changed.
    identity = None

    @property
    def name(self) -> str:
        return self.function.name

    def encode(self, pictures: Sequence[Picture]) -> Floats:
        results = [call_on_image(self.function, picture) for picture in pictures]
        try:
            return np.stack([np.asarray(result, np.float32).ravel() for result in results])
        except (TypeError, ValueError):
            raise InputError(
                f"The encoder {self.name} must return the same count of numbers for every image."
            ) from None
