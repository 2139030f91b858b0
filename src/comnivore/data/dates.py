"""Dates and times as people and spreadsheets write them."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import product
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from comnivore.data.numbers import is_no_value

_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ]\d.*)?")
_DATE_LIKE = re.compile(r"(\d{1,4}[-/. ]\w{1,9}[-/. ]|[A-Za-z]{3,9} \d\d?, )\d{1,4}( .{4,14})?")
_DATES = (
    *("%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y", "%d-%m-%Y", "%m-%d-%Y", "%d.%m.%Y"),
    *("%Y/%m/%d", "%Y.%m.%d", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y"),
    *("%b %d, %Y", "%B %d, %Y"),
)
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def date_readings(texts: Sequence[str]) -> dict[str, NDArray[Any]]:
    """The texts' values under each format that fits them all. Times with an offset become UTC."""
    first = next((text for text in texts if not is_no_value(text)), "")
    if _ISO.fullmatch(first):
        formats = ["ISO8601"]
    elif _DATE_LIKE.fullmatch(first):
        formats = [date + time for date, time in product(_DATES, _TIMES)]
    else:
        return {}
    present = pd.Series([None if is_no_value(text) else text for text in texts], dtype=object)
    readings = {
        form: _read(present, form) for form in formats if _read([first], form).notna().all()
    }
    return {
        form: dates.to_numpy()
        for form, dates in readings.items()
        if dates.count() == present.count()
    }


def is_day_first(*forms: str) -> bool | None:
    """Whether the day comes before the month; None if the formats allow no mistake, or disagree."""
    orders = {form.startswith("%d") for form in forms if re.match("%[dm][-/]%[dm]", form)}
    return orders.pop() if len(orders) == 1 else None


def mostly_dates(texts: Sequence[str]) -> bool:
    """Whether nearly all of the first texts, each taken by itself, are dates."""
    return sum(bool(date_readings([text])) for text in texts[:20]) > 0.75 * max(len(texts[:20]), 10)


def first_odd_date(texts: Sequence[str]) -> int:
    """The position of the first text that no format fits along with those before it."""
    start = next((at for at, text in enumerate(texts) if not is_no_value(text)), 0)
    return bisect_left(
        range(len(texts)), True, start, key=lambda at: not date_readings(texts[: at + 1])
    )


def _read(texts: Any, form: str) -> pd.Series:
    dates = pd.to_datetime(pd.Series(texts), format=form, errors="coerce", utc=True)
    return dates.dt.tz_localize(None).dt.as_unit("us")
