"""Parts as a JSON tree and a set of named arrays, and back. No code is stored or run."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from comnivore.errors import InputError
from comnivore.storage.parts import PARTS
from comnivore.storage.supplied import Supplied


class TreeWriter:
    """Turns values into JSON, and gathers the arrays and users' functions that they hold."""

    def __init__(self) -> None:
        self.arrays: dict[str, NDArray[Any]] = {}
        self.supplied: dict[str, Any] = {}
        self._part_names = {cls: name for name, cls in PARTS.items()}

    def write(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return {"float": str(value)}
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, tuple | list):
            return [self.write(item) for item in value]
        if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
            return {"dict": {key: self.write(item) for key, item in value.items()}}
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            return self._array(value)
        if isinstance(value, Supplied):
            return self._supplied(value)
        return self._part(value)

    def _array(self, array: NDArray[Any]) -> dict[str, Any]:
        key = str(len(self.arrays))
        self.arrays[key] = np.asarray(array, order="C")
        # The layout sets the order of a product's sums, and so a prediction's last digits.
        return {"array": key, "order": "F" if np.isfortran(array) else "C"}

    def _supplied(self, supplied: Supplied) -> dict[str, Any]:
        if self.supplied.setdefault(supplied.name, supplied.function) != supplied.function:
            raise InputError(
                f"Two of your functions are both named {supplied.name!r}, so a saved model "
                "could not tell them apart. Give each its own name."
            )
        return {"supplied": supplied.name}

    def _part(self, value: Any) -> dict[str, Any]:
        if type(value) not in self._part_names:
            raise TypeError(f"A {type(value).__name__} cannot be saved: it is not a part.")
        names = [field.name for field in dataclasses.fields(value) if field.init]
        fields = {name: self.write(getattr(value, name)) for name in names}
        return {"part": self._part_names[type(value)], "fields": fields}


def read_tree(node: Any, arrays: Mapping[str, NDArray[Any]], supplied: Mapping[str, Any]) -> Any:
    """The value that `TreeWriter` wrote. Only registered parts are ever built."""
    match node:
        case list():
            return tuple(read_tree(item, arrays, supplied) for item in node)
        case {"float": text}:
            return float(text)
        case {"dict": items}:
            return {key: read_tree(item, arrays, supplied) for key, item in items.items()}
        case {"array": key, "order": order}:
            return np.array(arrays[key], order=order)
        case {"supplied": name}:
            return Supplied(name, supplied[name])
        case {"part": name, "fields": fields}:
            return PARTS[name](**read_tree({"dict": fields}, arrays, supplied))
    return node
