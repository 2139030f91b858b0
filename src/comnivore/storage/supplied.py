"""A user's own function or encoder, which a saved model records by name only."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Supplied:
    """Code that is never saved: the user passes it again, under the same name, to `load`."""

    name: str
    function: Any

    @classmethod
    def of(cls, function: Any) -> "Supplied":
        """Name it by its `name` attribute, or else as its function or class is named."""
        if isinstance(function, cls):
            return function
        name = getattr(function, "name", None) or getattr(function, "__name__", None)
        return cls(str(name or type(function).__name__), function)

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self.function(*arguments, **options)
