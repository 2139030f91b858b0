"""The rows of an .xlsx workbook, as the text that a CSV file of it would hold."""

import re
import warnings
from collections import defaultdict
from decimal import Decimal
from pathlib import Path
from typing import Any

from comnivore.data.header import Row
from comnivore.data.numbers import is_number
from comnivore.data.wording import quoted
from comnivore.errors import InputError


def workbook_rows(path: Path, notes: list[str]) -> list[Row]:
    """The visible sheet with the most cells. Two sheets with one header are ambiguous."""
    sheets = _filled_sheets(path)
    if not sheets:
        return []
    name = max(sheets, key=lambda title: sum(len(row.cells) for row in sheets[title]))
    alike = [title for title, rows in sheets.items() if rows[0].cells == sheets[name][0].cells]
    if len(alike) > 1 and len(sheets[name][0].cells) > 1:
        raise InputError(
            f"{path} has the same columns on the sheets {quoted(alike)}. "
            "Save the one to use as a file of its own."
        )
    if len(sheets) > 1:
        notes.append(f"Read the sheet {name!r}, the largest of {len(sheets)}.")
    return sheets[name]


def _filled_sheets(path: Path) -> dict[str, list[Row]]:
    import openpyxl

    with path.open("rb") as file, warnings.catch_warnings():
        # It warns of styles and extensions that it would lose on saving.
        warnings.filterwarnings("ignore", module="openpyxl")
        try:
            book = openpyxl.load_workbook(file, data_only=True, keep_links=False)
            sheets = {s.title: _rows(s) for s in book.worksheets if s.sheet_state == "visible"}
        # The zip and XML readers raise many types of error on damaged files.
        except Exception as error:
            raise InputError(f"{path} cannot be read as an .xlsx workbook: {error}.") from error
    return {title: rows for title, rows in sheets.items() if rows}


def _rows(sheet: Any) -> list[Row]:
    """Only the rows and columns that hold something, however far off a stray cell lies."""
    filled: dict[int, dict[int, str]] = defaultdict(dict)
    # The public ways through a sheet would make every empty cell up to that one.
    for (line, place), cell in sheet._cells.items():
        if cell.value is not None:
            filled[line][place] = _text(cell)
    for merged in sheet.merged_cells.ranges:
        _fill(filled, merged)
    used = sorted(set().union(*filled.values()))
    return [Row(line, [texts.get(at, "") for at in used]) for line, texts in sorted(filled.items())]


def _fill(filled: dict[int, dict[int, str]], merged: Any) -> None:
    """A merged cell counts in each row that it spans, and among data in each column too."""
    first = filled.get(merged.min_row, {})
    if (text := first.get(merged.min_col)) is None:
        return
    is_data = len(first) > 1 and any(map(is_number, first.values()))
    places = range(merged.min_col, (merged.max_col if is_data else merged.min_col) + 1)
    for line in filter(filled.__contains__, range(merged.min_row, merged.max_row + 1)):
        filled[line] |= dict.fromkeys(places, text)


def _text(cell: Any) -> str:
    value = cell.value
    if type(value) in (int, float) and cell.number_format.endswith("%"):
        return f"{Decimal(str(value)).scaleb(2):f}%"
    if type(value) is float and value.is_integer():
        value = int(value)
    if type(value) is int and re.fullmatch("00+", cell.number_format):
        return str(value).zfill(len(cell.number_format))
    return str(value).removesuffix(" 00:00:00")
