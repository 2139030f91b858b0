"""A table's column of images or texts, where neither its name nor an option points to it."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from comnivore import limits
from comnivore.data.rows import TABLE, Likeness, PartReader
from comnivore.data.wording import quoted
from comnivore.errors import InputError


def recognise_input(
    table: pd.DataFrame, kinds: Mapping[str, PartReader], folder: Path | None, notes: list[str]
) -> dict[str, str]:
    """The kind of that column, by its name, if there is nothing else to learn from.

    Beside features it stays one of them; but where that is probably wrong, the error asks.
    """
    found = _lookalikes(table, kinds, folder)
    rest = [name for name in table if name not in found]
    if not found:
        _require_a_feature(table, kinds[TABLE])
        return {}
    features = [name for name in rest if kinds[TABLE].resembles(table[name], None) == "surely"]
    if len(found) == 1 and not features:
        ((name, (kind, _)),) = found.items()
        notes.append(f"Read the column {name!r} as {kind.noun}.")
        return {name: kind.name}
    # Remarks beside measurements are common, and the measurements are then what is meant.
    has_numbers = any(table[name].dtype.kind in "iuf" for name in features)
    for name, (kind, likeness) in found.items():
        how = f"name it with --{kind.name} ({kind.name}= in Python)"
        how += ", and the other inputs with --feature" if features else ""
        if not features or (likeness == "surely" and not (kind.name == "text" and has_numbers)):
            raise InputError(
                f"Column {name!r} seems to hold {kind.noun}. To learn from them, {how}. "
                "Otherwise leave it out, with --ignore."
            )
        notes.append(f"Column {name!r} is not read as {kind.noun}. If it should be, {how}.")
    return {}


def _lookalikes(
    table: pd.DataFrame, kinds: Mapping[str, PartReader], folder: Path | None
) -> dict[str, tuple[PartReader, Likeness]]:
    found: dict[str, tuple[PartReader, Likeness]] = {}
    for name in (name for name, dtype in table.dtypes.items() if dtype.kind in "Oiu"):
        for kind in (kind for kind in kinds.values() if kind.name != TABLE):
            if name not in found and (likeness := kind.resembles(table[name], folder)):
                found[name] = kind, likeness
    return found


def _require_a_feature(table: pd.DataFrame, features: PartReader) -> None:
    if any(features.resembles(column, None) for _, column in table.items()):
        return
    if varied := [name for name, column in table.items() if column.nunique() > 1]:
        raise InputError(
            f"There is nothing to learn from: fewer than {limits.FEWEST_UNITS} rows share any "
            f"value of {quoted(varied)}. If it names images, add --image and --images; "
            "if it holds texts, add --text."
        )
