"""The rows of an .xlsx workbook, as the text that a CSV file of it would hold."""

import re
import warnings
from pathlib import Path
from typing import Any

from comnivore.data.grid import Row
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
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            sheets = {s.title: _rows(s) for s in book.worksheets if s.sheet_state == "visible"}
        # The zip and XML readers raise many types of error on damaged files.
        except Exception as error:
            raise InputError(f"{path} cannot be read as an .xlsx workbook: {error}.") from error
    return {title: rows for title, rows in sheets.items() if rows}


def _rows(sheet: Any) -> list[Row]:
    """Only the rows and columns that hold something, however far off a stray cell lies."""
    sheet.reset_dimensions()
    filled = {
        line: texts
        for line, cells in enumerate(sheet.rows, start=1)
        if (texts := {cell.column: _text(cell) for cell in cells if cell.value is not None})
    }
    used = sorted(set().union(*filled.values()))
    return [Row(line, [texts.get(at, "") for at in used]) for line, texts in filled.items()]


def _text(cell: Any) -> str:
    value = cell.value
    if type(value) is float and value.is_integer():
        value = int(value)
    if type(value) is int and re.fullmatch("00+", cell.number_format):
        return str(value).zfill(len(cell.number_format))
    return str(value).removesuffix(" 00:00:00")
