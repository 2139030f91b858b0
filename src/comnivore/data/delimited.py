"""The rows of a CSV or TSV file, as text."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TextIO

import chardet

from comnivore import limits
from comnivore.data.grid import Row
from comnivore.errors import InputError

# Unicode, and the Windows code pages that can be told apart from a few letters.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1251", "gb18030", "cp932")
_SEPARATORS = "\t;,|"
_LONGEST_LINE = 4 * limits.TEXT_LENGTH


def find_encoding(path: Path) -> str:
    content = path.read_bytes()
    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)
    if found["encoding"] is None:
        raise InputError(f"{path} is not a table. Give a CSV, TSV, Parquet or .xlsx file.")
    return found["encoding"]


def find_separator(path: Path, encoding: str) -> str:
    with path.open(encoding=encoding) as file:
        sample = re.sub(r'"[^"]*"|\'|"', "", file.read(_LONGEST_LINE // 4))
    # Quoted text and titles would mislead the sniffer, so it sees only the rows' separators.
    skeletons = (re.sub(f"[^{_SEPARATORS}]+", "x", line) for line in sample.split("\n")[:200])
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    try:
        rows = "\n".join(islice((line for line in skeletons if len(line) > 1), 100))
        return sniffer.sniff(rows, _SEPARATORS).delimiter
    except csv.Error:
        return ","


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
