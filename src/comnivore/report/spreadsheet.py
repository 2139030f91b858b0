"""CSV for people to open in a spreadsheet."""

import base64
import csv

import pandas as pd

# A spreadsheet runs a cell that starts like this, unless the cell is just a signed number.
_FORMULA = r"^(?![+-]\d+(\.\d+)?\Z)(?=\s*[=+\-@]|[\t\r])"
_UTF8_MARK = "\ufeff"


def to_csv(table: pd.DataFrame) -> str:
    """The table as text in which no cell is a formula, marked as UTF-8 for Excel's sake.

    >>> to_csv(pd.DataFrame({"label": ["=1+1", "-1"]})).split()[1:]
    ['"\\'=1+1"', '"-1"']
    """
    words = table.select_dtypes(exclude="number")
    safe = {name: words[name].astype(object).replace(_FORMULA, "'", regex=True) for name in words}
    text = table.assign(**safe).to_csv(
        index=False, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n"
    )
    return _UTF8_MARK + str(text)


def csv_link(table: pd.DataFrame) -> str:
    """An address that holds the table within itself, for a page to offer as a download."""
    content = base64.b64encode(to_csv(table).encode(errors="replace"))
    return f"data:text/csv;base64,{content.decode()}"
