"""The classes that a saved model may be made of."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

PARTS: dict[str, type] = {}


def part(name: str) -> Callable[[type[T]], type[T]]:
    """Let a frozen dataclass be saved under `name`.

    Its fields may hold None, bool, int, float, str, numeric arrays, other parts, and tuples or
    string-keyed dicts of those. The name and the fields belong to the model format.
    """

    def register(cls: type[T]) -> type[T]:
        PARTS[name] = cls
        return cls

    return register
