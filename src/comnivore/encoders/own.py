"""The user's own encoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from comnivore.arrays import Floats
from comnivore.errors import InputError
from comnivore.storage.supplied import Supplied


@dataclass(frozen=True)
class OwnEncoder:
    """A function from one image or text to a vector."""

    function: Supplied
    # Nothing tells us when the user's code, or anything that it reads, has changed.
    identity = None

    @classmethod
    def of(cls, function: Any) -> "OwnEncoder":
        if not callable(function):
            raise InputError(f"An encoder is a name, a folder or a function, not {function!r}.")
        return cls(Supplied.of(function))

    @property
    def name(self) -> str:
        return self.function.name

    def encode(self, cells: Sequence[Any]) -> Floats:
        results = list(map(self._call, cells))
        try:
            vectors = np.stack([np.asarray(result, np.float32).ravel() for result in results])
        except (TypeError, ValueError):
            vectors = np.empty(0, np.float32)
        if not vectors.size or not np.isfinite(vectors).all():
            raise InputError(
                f"The encoder {self.name} must return as many finite numbers for every row."
            )
        return vectors

    def _call(self, cell: Any) -> Any:
        return self.function(cell)
