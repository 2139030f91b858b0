"""The rows of a CSV or TSV file, as text."""

import csv
import re
from collections.abc import Container, Iterator
from pathlib import Path
from typing import TextIO

import chardet
import pyarrow as pa
import pyarrow.csv

from comnivore import limits
from comnivore.data.columns import name_key
from comnivore.data.grid import Row
from comnivore.errors import InputError

# Guesses between code pages go wrong on a few accents, so Excel's Western one is the only one.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252")
# Western text has no four accents or signs in a row, unless one repeats, as in a line of dashes.
_ANOTHER_SCRIPT = re.compile(rb"(?:([\x80-\xff])(?!\1)){3}[\x80-\xff]")
_WITHIN_A_CELL = re.compile(
    r'"[^"]*"|(?<=[;\t])-?[\d.]+,\d+(?=[;\t\n])|(?<=\n)-?[\d.]+,\d+(?=[;\t])'
)
_SEPARATORS = "\t;,|"
ONE_COLUMN = "\x1f"
"""The separator of a file that has none."""
_WIDEST_PLAIN = 1_000
_SAMPLE = 2**24
_LONGEST_LINE = 4 * limits.TEXT_LENGTH


def find_encoding(path: Path) -> str:
    with path.open("rb") as file:
        sample = file.read(_SAMPLE)
    encoding = chardet.detect(sample, max_bytes=_SAMPLE, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError(f"{path} is not a table. Give a CSV, TSV, Parquet or .xlsx file.")
    if encoding == "Windows-1252" and _ANOTHER_SCRIPT.search(sample):
        raise InputError(f"{path} is in a code page that is not Western. Save it as UTF-8.")
    return "utf-8" if encoding == "ascii" else encoding


def find_separator(path: Path, encoding: str, text_keys: Container[str]) -> str:
    """A header that is just the name of a column of text shows that its commas are text too."""
    with path.open(encoding=encoding) as file:
        head = file.read(_LONGEST_LINE // 4) + file.readline(_LONGEST_LINE)
    if name_key(head.partition("\n")[0].strip('"')) in text_keys:
        return ONE_COLUMN
    # Quoted text, decimal commas and titles would mislead the sniffer: it sees only separators.
    lines = [line for line in _WITHIN_A_CELL.sub("x", head).split("\n", 200)[:200] if line.strip()]
    rows = [row for line in lines if (row := re.sub(f"[^{_SEPARATORS}]", "", line))]
    if len(rows) <= len(lines) / 3:
        return ONE_COLUMN
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    try:
        return sniffer.sniff("\n".join(rows), _SEPARATORS).delimiter
    except csv.Error:
        # No separator gives even rows. The likeliest lets the reader name the uneven one.
        return max(_SEPARATORS, key=lambda separator: sum(separator in row for row in rows))


def delimited_rows(path: Path, encoding: str, separator: str, quoted: bool = True) -> Iterator[Row]:
    """Each row with the line that it starts on."""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_LINE))
    with path.open(encoding=encoding) as file:
        reader = csv.reader(
            _lines(file, path),
            delimiter=separator,
            quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=True,
        )
        line = 1
        try:
            for cells in reader:
                yield Row(line, cells)
                line = reader.line_num + 1
        except csv.Error as error:
            if "field limit" in str(error):
                raise _too_long(path, line) from None
            raise QuoteError(
                f"{path}, line {line}: a cell opens with a quotation mark that does not close "
                'at its end. Put the whole cell in quotes, and write each " in it as "".'
            ) from None


def plain_columns(path: Path, encoding: str, separator: str, first: Row) -> list[pa.Array] | None:
    """The cells from the row `first` on, several times faster, if all are even and unquoted."""
    if not 1 < len(first.cells) <= _WIDEST_PLAIN:
        return None
    names = list(map(str, range(len(first.cells))))
    try:
        with path.open("rb") as file:
            table = pyarrow.csv.read_csv(
                file,
                pyarrow.csv.ReadOptions(
                    skip_rows=first.line - 1,
                    column_names=names,
                    encoding=encoding,
                    use_threads=False,
                ),
                pyarrow.csv.ParseOptions(delimiter=separator, quote_char=False),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
            )
    except pa.ArrowInvalid:
        return None
    columns = [column.combine_chunks() for column in table.columns]
    return None if any(b'"' in column.buffers()[2].to_pybytes() for column in columns) else columns


class QuoteError(InputError):
    """A quoted cell does not end where a cell should."""


def _lines(file: TextIO, path: Path) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), ""), start=1):
        if len(line) == _LONGEST_LINE:
            raise _too_long(path, number)
        yield line.rstrip(" \n") + "\n"


def _too_long(path: Path, line: int) -> InputError:
    return InputError(
        f"{path}, line {line}: the row is too long. The limits are {limits.TEXT_LENGTH:,} "
        f"characters in a text, {limits.COLUMNS:,} columns and {_LONGEST_LINE:,} characters in all."
    )
