"""Numbers as people and spreadsheets write them: 1,234.5 or 1.234,5, (12), $3, 45%."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal

import numpy as np

from comnivore.arrays import Floats

Mark = Literal[".", ","]
MARKS: tuple[Mark, ...] = (".", ",")

_WORDS = {"true": 1.0, "false": 0.0, "inf": np.inf, "infinity": np.inf, "\u221e": np.inf}
_NO_VALUE = re.compile(
    r"|na|n/a|n\.a\.|<na>|-?nan|nat|null|none|missing|unknown|\\n|[?.*\u2013\u2014]|-+"
    r"|#(n/a|div/0!|value!|ref!|name\?|num!|null!)",
    re.IGNORECASE,
)
_ATTACHED_UNITS = "[kcm]?m|[km]?g|lbs?|m[lL]|°[CF]"
CURRENCIES = "$\u20ac\u00a3\u00a5\u20b9"
_PATTERNS = {
    mark: re.compile(
        rf"(?P<sign>[-+(]?)(?P<currency>[{CURRENCIES}]?) ?(?P<inner_sign>-?)(?=\{mark}?\d)"
        rf"(?P<whole>[1-9]\d{{0,2}}(?:[{other} '\u2019]\d{{3}})+|\d*)(?:\{mark}(?P<fraction>\d*))?"
        rf"(?P<exponent>[eE][-+]?\d+)?(?P<closing>[-)]?)"
        rf"(?P<unit> ?[%{CURRENCIES}]| [^\d\s]{{1,8}}|{_ATTACHED_UNITS})?"
    )
    for mark, other in zip(MARKS, reversed(MARKS), strict=True)
}
# A zero in front, or more digits than a float holds, makes digits a name and not an amount.
CODE = r"^(0\d+|\d{16,})$"


def is_no_value(text: str) -> bool:
    """Whether the text is one of the ways to leave out a number or a date."""
    return _NO_VALUE.fullmatch(text) is not None


def read_number(text: str, mark: Mark) -> tuple[float, str] | None:
    """The value and its unit, or None if the text is no number with this decimal mark.

    >>> read_number("1.234,5 kg", ",")
    (1234.5, 'kg')
    """
    text = unicodedata.normalize("NFKC", text).replace("\u2212", "-")
    if (word := text.lower().lstrip("+-")) in _WORDS:
        return -_WORDS[word] if text.startswith("-") else _WORDS[word], ""
    match = _PATTERNS[mark].fullmatch(text)
    if not match or (match["sign"] == "(") != (match["closing"] == ")"):
        return None
    digits = re.sub(r"\D", "", match["whole"]) + "." + (match["fraction"] or "")
    unit = match["currency"] + (match["unit"] or "").strip()
    value = float(digits + (match["exponent"] or ("e-2" if unit == "%" else "")))
    negative = match["sign"] in ("-", "(") or match["inner_sign"] or match["closing"]
    return -value if negative else value, unit


def is_number(text: str) -> bool:
    """Whether the text is a number with either decimal mark."""
    return any(read_number(text, mark) for mark in MARKS)


def number_readings(texts: Sequence[str]) -> dict[Mark, Floats]:
    """The texts' values under each decimal mark that makes numbers, in one unit, of them all."""
    readings = {mark: _read_all(texts, mark) for mark in MARKS}
    return {mark: values for mark, values in readings.items() if values is not None}


def unit_of(texts: Sequence[str], mark: Mark) -> str:
    """The one unit of these numbers, or nothing."""
    numbers = (read_number(text, mark) for text in texts)
    return next((number[1] for number in numbers if number and number[1]), "")


def _read_all(texts: Sequence[str], mark: Mark) -> Floats | None:
    values = np.full(len(texts), np.nan)
    units = set()
    for position, text in enumerate(texts):
        if is_no_value(text):
            continue
        if (number := read_number(text, mark)) is None:
            return None
        values[position], unit = number
        units.add(unit)
    # A bare number beside percentages could be on either scale.
    return values if len(units - {""}) <= 1 and units != {"", "%"} else None
