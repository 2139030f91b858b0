"""Classes in the type that they were given, as JSON and back."""

from collections.abc import Callable
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

# By name: the type, and how it is made from text. A datetime is a date too, so it comes first.
_TYPES: dict[str, tuple[type, Callable[[str], Any]]] = {
    "bytes": (bytes, bytes.fromhex),
    "time": (datetime, pd.Timestamp),
    "date": (date, date.fromisoformat),
    "duration": (timedelta, pd.Timedelta),
    "decimal": (Decimal, Decimal),
}


def write_value(value: Any) -> Any:
    """A type that is not known here is saved as its text."""
    if isinstance(value, str | int | float | np.number | np.bool_):
        return value
    text = value.hex() if isinstance(value, bytes) else str(value)
    names = (name for name, (kind, _) in _TYPES.items() if isinstance(value, kind))
    return next(({name: text} for name in names), text)


def read_value(saved: Any) -> Any:
    if not isinstance(saved, dict):
        return saved
    ((name, text),) = saved.items()
    return _TYPES[name][1](text)
