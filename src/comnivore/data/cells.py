"""A column of text as numbers, dates or categories. What could be read two ways is refused."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from comnivore.data.dates import date_readings, first_odd_date, mostly_dates
from comnivore.data.numbers import CODE, Mark, is_no_value, is_number, number_readings
from comnivore.data.wording import quoted
from comnivore.errors import InputError

_MOST_CATEGORIES = 10_000
_WHOLE_WITH_POINT = re.compile(r"(-?(?:0|[1-9]\d*))\.0+")


def category_text(column: pd.Series) -> pd.Series:
    """Each cell as a category's name, or None where it is empty, whatever type it was stored as.

    >>> category_text(pd.Series([7, 7.0, " 7", "007", "NA", ""])).tolist()
    ['7', '7', '7', '007', 'NA', None]
    """
    codes, values = pd.factorize(column)
    names = np.array([*(_category_name(value) for value in values), None], dtype=object)
    return pd.Series(names[codes], index=column.index, name=column.name, dtype=object)


def _category_name(value: object) -> str | None:
    if isinstance(value, bytes):
        value = value.decode(errors="backslashreplace")
    elif isinstance(value, datetime):
        value = str(value).removesuffix(" 00:00:00")
    text = " ".join(unicodedata.normalize("NFC", str(value)).split())
    if whole := _WHOLE_WITH_POINT.fullmatch(text):
        return whole[1]
    return text.capitalize() if text.lower() in ("true", "false") else text or None


def is_missing(item: Any) -> bool:
    return bool(pd.api.types.is_scalar(item) and pd.isna(item))


def first_value(items: Iterable[Any]) -> Any:
    """The first that is not missing, or else an empty text."""
    return next((item for item in items if not is_missing(item)), "")


def spelling_key(name: str) -> str:
    """What slips in typing one name have in common. Case alone tells single letters apart."""
    text = unicodedata.normalize("NFKC", name).removesuffix(".")
    return text.casefold() if len(text) > 1 else name


def one_spelling(column: pd.Series) -> pd.Series:
    """`category_text`, with "YES" and "yes." spelled as the commonest of their kind is.

    Two letters are a slip only where they are rare, since "Aa" beside "AA" is a genotype.
    """
    names = category_text(column)
    counts = names.value_counts(sort=False).sort_values(ascending=False, kind="stable")
    commonest: dict[str, str] = {}
    slips = {}
    for name, count in counts.items():
        usual = commonest.setdefault(spelling_key(name), name)
        if usual != name and (len(name) > 2 or 5 * count < counts[usual]):
            slips[name] = usual
    return names.mask(names.isin(slips), names.map(slips)) if slips else names


def as_numbers(column: pd.Series) -> pd.Series:
    """The column as floats, with NaN for no value. The error names a cell that is no number."""
    column = column.infer_objects()
    if pd.api.types.is_numeric_dtype(column):
        return column.astype(float)
    codes, texts = distinct_texts(column)
    readings = list(number_readings(texts).values())
    if not readings:
        odd = _not_numbers(texts)
        cause = (
            describe_cell(column, codes, texts, odd[0]) + ", which is not a number" if odd else ""
        )
        cause = cause or f"Column {column.name!r} mixes units or decimal marks ({quoted(texts, 4)})"
        raise InputError(f"{cause}. Correct or empty such cells, or leave the column out.")
    _refuse_two_readings(column, codes, texts, readings)
    return spread(readings[0], codes, column)


def as_dates(column: pd.Series) -> pd.Series:
    """The column as times without a zone. The error names a cell that is no date."""
    if pd.api.types.is_datetime64_any_dtype(column) or column.isna().all():
        return pd.to_datetime(column, utc=True).dt.tz_localize(None).dt.as_unit("us")
    codes, texts = distinct_texts(column)
    readings = list(date_readings(texts).values())
    if not readings:
        odd = describe_cell(column, codes, texts, first_odd_date(texts))
        raise InputError(f"{odd}, but should hold dates in one format, such as 2024-01-31.")
    _refuse_two_readings(column, codes, texts, readings)
    return spread(readings[0], codes, column)


def typed(column: pd.Series, mark: Mark | None = None) -> pd.Series:
    """Numbers or dates if every cell plainly is one, and otherwise the text as it stands.

    `mark` is the decimal mark to assume where the column's own cells leave it open.
    """
    codes, texts = distinct_texts(column)
    by_mark = {} if has_codes(texts) else number_readings(texts)
    readings = [by_mark[mark]] if mark in by_mark else list(by_mark.values())
    readings = readings or list(date_readings(texts).values())
    if not readings or _first_difference(readings) is not None:
        return column
    return spread(readings[0], codes, column)


def check_text_column(column: pd.Series) -> None:
    """Refuse text that was meant as numbers or dates, and would pass for categories."""
    codes, texts = distinct_texts(column)
    if has_codes(texts):
        return
    readings = list(number_readings(texts).values()) or list(date_readings(texts).values())
    _refuse_two_readings(column, codes, texts, readings)
    if not readings and _mostly_numbers(texts):
        as_numbers(column)
    if not readings and mostly_dates(texts):
        as_dates(column)


def check_table(table: pd.DataFrame) -> pd.DataFrame:
    """The table with each category spelled one way. Infinite or ambiguous cells are refused."""
    refuse_infinity(table)
    respelled = table.copy(deep=False)
    for name, column in table.select_dtypes(["object", "string"]).items():
        if holds_records(column):
            raise InputError(f"Column {name!r} holds lists or records. Give each its own column.")
        check_text_column(column)
        if pd.api.types.infer_dtype(column) == "string" and column.nunique() <= _MOST_CATEGORIES:
            respelled[name] = one_spelling(column).astype(column.dtype)
    return respelled


def holds_records(column: pd.Series) -> bool:
    return not all(map(pd.api.types.is_scalar, column.dropna().head(100)))


def refuse_infinity(table: pd.DataFrame) -> None:
    floats = table.select_dtypes("floating")
    if (infinite := np.argwhere(np.isinf(floats.to_numpy(float, na_value=np.nan)))).size:
        row, column = infinite[0]
        raise InputError(
            f"Column {floats.columns[column]!r} is infinite in row {row + 1:,}. "
            "Correct or empty such cells, or leave the column out."
        )


def distinct_texts(column: pd.Series) -> tuple[NDArray[np.intp], list[str]]:
    """A code for each cell, -1 where it is missing, and the trimmed text that each stands for."""
    codes, values = pd.factorize(column)
    return codes, [str(value).strip() for value in values.tolist()]


def has_codes(texts: Collection[str]) -> bool:
    """Whether any text is made of digits that name something, as 007 does."""
    return any(map(re.compile(CODE).match, texts))


def _mostly_numbers(texts: Sequence[str]) -> bool:
    """Many different numbers and a few other cells: a slip. Many others: a column of codes."""
    sample = texts[:2000]
    odd = len(_not_numbers(sample))
    return len(sample) - odd > 10 and odd <= min(5, len(sample) / 5)


def _not_numbers(texts: Sequence[str]) -> list[int]:
    return [
        position
        for position, text in enumerate(texts)
        if not is_no_value(text) and not is_number(text)
    ]


def _first_difference(readings: Sequence[NDArray[Any]]) -> int | None:
    for other in readings[1:]:
        if (differs := (other != readings[0]) & ~pd.isna(other)).any():
            return int(differs.argmax())
    return None


def _refuse_two_readings(
    column: pd.Series, codes: NDArray[np.intp], texts: list[str], readings: list[NDArray[Any]]
) -> None:
    if (position := _first_difference(readings)) is None:
        return
    if readings[0].dtype.kind == "M":
        choice = "the day or the month comes first. Write dates as 2024-01-31"
    else:
        choice = "that mark groups thousands or starts decimals. Write numbers as 1234.50"
    raise InputError(
        f"{describe_cell(column, codes, texts, position)}, and nothing shows whether {choice}."
    )


def describe_cell(
    column: pd.Series, codes: NDArray[np.intp], texts: list[str], position: int
) -> str:
    row = int((codes == position).argmax()) + 1
    return f"Column {column.name!r} has {quoted([texts[position]])} in row {row:,}"


def spread(values: NDArray[Any], codes: NDArray[np.intp], column: pd.Series) -> pd.Series:
    cells = pd.api.extensions.take(values, codes, allow_fill=True)
    return pd.Series(cells, index=column.index, name=column.name)
