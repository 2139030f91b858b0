"""Values as JSON and named arrays, and back. Only declared records are built: no code is run."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from comnivore.errors import InputError
from comnivore.storage.supplied import Supplied


class Record:
    """One type of the model format, and the class that stands for it today.

    The type and the keys belong to the format. A key names an attribute, which is also an
    argument of the class; where the two differ, give `key="attribute"`.
    """

    def __init__(self, type: str, cls: Any, /, *keys: str, **renamed: str) -> None:
        self.type, self.cls = type, cls
        self.attributes = {key: key for key in keys} | renamed


class RecordWriter:
    """Turns values into JSON, and gathers the arrays and users' functions that they hold."""

    def __init__(self, records: Iterable[Record]) -> None:
        self.arrays: dict[str, NDArray[Any]] = {}
        self.supplied: dict[str, Any] = {}
        self._records = {record.cls: record for record in records}

    def write(self, value: Any) -> Any:
        match value.item() if isinstance(value, np.generic) else value:
            case float(number) if not math.isfinite(number):
                return {"type": "float", "text": str(number)}
            case None | bool() | int() | float() | str() as plain:
                return plain
            case tuple() | list():
                return [self.write(item) for item in value]
            case dict() if all(isinstance(key, str) and key != "type" for key in value):
                return {key: self.write(item) for key, item in value.items()}
            case np.ndarray() if value.dtype.kind in "biuf":
                self.arrays[key := str(len(self.arrays))] = np.asarray(value, order="C")
                # The layout sets the order of a product's sums, and so a prediction's last digits.
                return {"type": "array", "key": key, "order": "F" if np.isfortran(value) else "C"}
            case Supplied():
                return self._supplied(value)
        if (record := self._records.get(type(value))) is None:
            raise TypeError(f"A {type(value).__name__} cannot be saved: it has no record.")
        keys = {key: getattr(value, attribute) for key, attribute in record.attributes.items()}
        return {"type": record.type, **self.write(keys)}

    def _supplied(self, supplied: Supplied) -> dict[str, Any]:
        if self.supplied.setdefault(supplied.name, supplied.function) != supplied.function:
            raise InputError(
                f"Two of your functions are both named {supplied.name!r}, so a saved model "
                "could not tell them apart. Give each its own name."
            )
        return {"type": "supplied", "name": supplied.name}


def read_records(
    tree: Any,
    records: Iterable[Record],
    arrays: Mapping[str, NDArray[Any]],
    supplied: Mapping[str, Any],
    moved: Mapping[str, str],
) -> Any:
    """The value that `RecordWriter` wrote. `moved` has encoders' new folders, by revision."""
    by_type = {record.type: record for record in records}

    def read(node: Any) -> Any:
        match node:
            case list():
                return tuple(map(read, node))
            case {"type": "float", "text": text}:
                return float(text)
            case {"type": "array", "key": key, "order": order}:
                return np.array(arrays[key], order=order)
            case {"type": "supplied", "name": name}:
                return Supplied(name, supplied[name])
            case {"type": name}:
                record, keys = by_type[name], {k: v for k, v in node.items() if k != "type"}
                if keys.get("revision") in moved:
                    keys["name"] = moved[keys["revision"]]
                return record.cls(**{record.attributes[k]: read(v) for k, v in keys.items()})
            case dict():
                return {key: read(item) for key, item in node.items()}
        return node

    return read(tree)
