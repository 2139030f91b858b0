"""How a table's numbers and dates were written: learned in training, and held to afterwards."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from comnivore.data.cells import (
    as_dates,
    as_numbers,
    category_text,
    describe_cell,
    distinct_texts,
    has_codes,
    refuse_infinity,
    spread,
    typed,
)
from comnivore.data.columns import name_key, require_columns
from comnivore.data.dates import date_readings, is_day_first
from comnivore.data.marks import Marks, any_match, as_arrow, is_text
from comnivore.data.numbers import CODE, CURRENCIES, Mark, number_readings, unit_of
from comnivore.errors import InputError

_EITHER_MARK = re.compile(r"\D*[1-9]\d{0,2}[.,]\d{3}\D*")
_EITHER_ORDER = re.compile(r"0?(1[0-2]|[1-9])[-/]0?(?!\1[-/])(1[0-2]|[1-9])[-/]")


@dataclass(frozen=True)
class Notation:
    """How one column of numbers or dates was written."""

    column: str
    dates: bool = False
    mark: Mark | None = None
    """The decimal mark; None where no cell had a comma."""
    unit: str | None = ""
    """None where it is not known."""
    day_first: bool | None = None
    """None where the dates left no doubt, as ISO's do."""


def learn_notation(
    table: pd.DataFrame, marks: Marks | None = None
) -> tuple[pd.DataFrame, tuple[Notation, ...]]:
    """The table with text read as numbers or dates where it plainly is such, and how it was."""
    marks = marks or Marks.of(table)
    texts = [name for name, dtype in table.dtypes.items() if _may_be_text(dtype)]
    learned = {name: _learn(table[name], marks) for name in texts}
    notations = [notation for _, notation in learned.values() if notation]
    for name, dtype in table.dtypes.items():
        if name not in learned and not isinstance(dtype, pd.CategoricalDtype):
            notations.append(Notation(name, dates=dtype.kind == "M"))
    return _with(table, {name: column for name, (column, _) in learned.items()}), tuple(notations)


def follow_notation(
    table: pd.DataFrame, notations: Sequence[Notation], marks: Marks | None = None
) -> pd.DataFrame:
    """The table with these columns read as in training.

    A cell is read as it would be in a table by itself, or else refused.
    """
    names = require_columns(table, [each.column for each in notations])
    read, dtypes, marks = {}, table.dtypes.to_dict(), marks or Marks.of(table)
    for name, notation in zip(names, notations, strict=True):
        if _may_be_text(dtypes[name]) or isinstance(dtypes[name], pd.CategoricalDtype):
            read[name] = (_dates if notation.dates else _numbers)(table[name], notation, marks)
        elif notation.unit == "%":
            _check_unit(table[name], notation, "")
    table = _with(table, read)
    refuse_infinity(table[list(dict.fromkeys(names))])
    return table


def as_written(column: pd.Series, marks: Marks) -> pd.Series:
    """The cells as typed, except that numbers lose a mark that only this file could explain."""
    if marks.likeliest == "." or not is_text(column):
        return column
    _, texts = distinct_texts(column)
    if not any_match(as_arrow(column), r"\d[.,]\d") or has_codes(texts):
        return column
    if not number_readings(texts):
        return column
    return category_text(as_numbers(typed(column, marks.likeliest)))


def _learn(column: pd.Series, marks: Marks) -> tuple[pd.Series, Notation | None]:
    name, mark = str(column.name), marks.likeliest
    if (kind := pd.api.types.infer_dtype(column)) != "string" and not _is_mixed(column):
        known = kind in ("date", "datetime", "decimal", "boolean", "integer", "floating")
        return column, Notation(name, dates=kind.startswith("date")) if known else None
    if (values := _plain_numbers(column, mark)) is not None:
        return _whole_if_so(values), Notation(name, mark="," if mark == "," else None)
    if (values := typed(column, mark)) is column:
        return column, None
    _, texts = distinct_texts(column)
    if values.dtype != float:
        return values, Notation(name, dates=True, day_first=is_day_first(*date_readings(texts)))
    readings = number_readings(texts)
    mark = mark if mark in readings else next(iter(readings))
    assert mark is not None
    telling = mark == "," or any("," in text for text in texts)
    return _whole_if_so(values), Notation(
        name, False, mark if telling else None, unit_of(texts, mark)
    )


def _numbers(column: pd.Series, notation: Notation, marks: Marks) -> pd.Series:
    if pd.api.types.infer_dtype(column) in ("decimal", "floating", "mixed-integer-float"):
        _check_unit(column, notation, "")
        return column.astype(float)
    # What a cell such as 1,250 means when it stands alone. Failing that, the file must show it.
    expected: Mark | None = notation.mark or "."
    if marks.usual not in (None, expected):
        expected = None
    mark = expected or marks.shown
    if marks.shown in (None, mark) and (values := _plain_numbers(column, mark)) is not None:
        _check_unit(values, notation, "")
        return values
    codes, texts = distinct_texts(column)
    if not (readings := number_readings(texts)):
        return as_numbers(column)  # Which names the cell.
    if doubtful := [at for at, text in enumerate(texts) if _EITHER_MARK.fullmatch(text)]:
        if not (notation.mark or marks.usual) and all("," in texts[at] for at in doubtful):
            mark = marks.shown
        if mark is None and len(readings) == 1:
            (mark,) = readings
        if mark not in readings or marks.shown not in (None, mark):
            raise InputError(
                f"{describe_cell(column, codes, texts, doubtful[0])}, and that mark may group "
                "thousands or start decimals, since the numbers are not written as in training. "
                "Write them as 1234.50."
            )
    mark = mark if mark in readings else next(iter(readings))
    assert mark is not None
    values = spread(readings[mark], codes, column)
    _check_unit(values, notation, unit_of(texts, mark))
    return values


def _check_unit(values: pd.Series, notation: Notation, unit: str) -> None:
    """A bare number is in training's unit, except that a percentage could be on either scale."""
    before = notation.unit
    if before is None or unit.casefold() == before.casefold() or not values.notna().any():
        return
    if not unit and before != "%":
        return
    named = unit in CURRENCIES or unit.casefold() in re.split(r"[ ,()\[\]]", name_key(values.name))
    if not before and named and unit != "%":
        return
    now, then = (f"in {each!r}" if each else "with no unit" for each in (unit, before))
    raise InputError(
        f"Column {values.name!r} is written {now}, but in training it was written {then}. "
        "Convert it, and write it as it was then."
    )


def _dates(column: pd.Series, notation: Notation, marks: Marks) -> pd.Series:
    codes, texts = distinct_texts(column)
    readings = date_readings(texts) if notation.day_first is not None else {}
    for form, values in readings.items():
        if is_day_first(form) == notation.day_first:
            return spread(values, codes, column)
    doubtful = [at for at, text in enumerate(texts) if readings and _EITHER_ORDER.match(text)]
    if doubtful:
        first = "day" if notation.day_first else "month"
        raise InputError(
            f"{describe_cell(column, codes, texts, doubtful[0])}. In training the {first} came "
            "first, but other rows here have it second. Write dates as 2024-01-31."
        )
    return as_dates(column)


def _plain_numbers(column: pd.Series, mark: Mark | None) -> pd.Series | None:
    """What `typed` would give for a column of ordinary numbers, many times faster; else None."""
    if not is_text(column):
        return None
    if any_match(cells := as_arrow(column), CODE if mark == "." else CODE + r"|\."):
        return None
    if mark == ",":
        cells = pc.replace_substring(cells, ",", ".")
    try:
        values = pc.if_else(pc.equal(cells, "NA"), None, cells).cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None
    return pd.Series(values, index=column.index, name=column.name)


def _whole_if_so(column: pd.Series) -> pd.Series:
    values = column.to_numpy()
    whole = (np.abs(values) < 2**53).all() and (values == values.round()).all()
    return column.astype(np.int64) if whole else column


def _may_be_text(dtype: Any) -> bool:
    return bool(pd.api.types.is_string_dtype(dtype))


def _is_mixed(column: pd.Series) -> bool:
    """Numbers among texts, and no lists or records."""
    return set(map(type, column.dropna())) <= {str, int, float} and column.notna().any()


def _with(table: pd.DataFrame, columns: dict[str, pd.Series]) -> pd.DataFrame:
    return pd.DataFrame({**table, **columns}) if columns else table
