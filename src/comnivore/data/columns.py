"""Columns found by name, whatever the letter case and spacing."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

import pandas as pd

from comnivore.data.wording import quoted
from comnivore.errors import InputError


def name_key(name: object) -> str:
    """What two spellings of one name have in common.

    >>> name_key(" Resting BP") == name_key("resting_bp")
    True
    """
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFKC", str(name))).strip().casefold()


def name_words(name: str) -> list[str]:
    """The words of a column's name.

    >>> name_words("PatientID"), name_words("scanner_model 2")
    (['patient', 'id'], ['scanner', 'model'])
    """
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


def find_column(columns: Iterable[str], name: str) -> str | None:
    """The column that `name` means, or None."""
    return _lookup(_by_key(columns), name)


def require_columns(columns: Iterable[str], names: Sequence[str]) -> list[str]:
    """The column that each name means. One error names all that are missing."""
    columns = list(columns)
    by_key = _by_key(columns)
    found = [_lookup(by_key, name) for name in names]
    if missing := [name for name, column in zip(names, found, strict=True) if column is None]:
        unused = by_key.keys() - {name_key(column) for column in found if column}
        close = get_close_matches(name_key(missing[0]), unused, n=1) if len(missing) == 1 else []
        hint = f"Did you mean {by_key[close[0]][0]!r}?" if close else f"It has {quoted(columns)}."
        raise InputError(f"The data has no column {quoted(missing, most=50)}. {hint}")
    return [column for column in found if column is not None]


def align_columns(frame: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """Just the columns `names`, in that order and spelled that way."""
    if list(frame.columns) == list(names):
        return frame
    found = require_columns(frame.columns, names)
    if len(set(found)) < len(set(names)):
        shared = [name for name in names if name not in frame.columns]
        raise InputError(f"The data has no column spelled exactly {quoted(shared)}.")
    return frame[found].set_axis(list(names), axis=1)


def _by_key(columns: Iterable[str]) -> dict[str, list[str]]:
    by_key = defaultdict(list)
    for column in columns:
        by_key[name_key(column)].append(column)
    return by_key


def _lookup(by_key: dict[str, list[str]], name: str) -> str | None:
    matches = by_key.get(name_key(name), [])
    if name in matches:
        return name
    if len(matches) > 1:
        raise InputError(f"{name!r} could mean any of the columns {quoted(matches)}.")
    return matches[0] if matches else None
