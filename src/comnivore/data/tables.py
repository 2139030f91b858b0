"""A CSV, TSV, .xlsx or Parquet file as a data frame of numbers, dates and text."""

from collections.abc import Container, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from comnivore import limits
from comnivore.data.cells import as_numbers, category_text, distinct_texts, has_codes, typed
from comnivore.data.columns import name_key
from comnivore.data.delimited import (
    ONE_COLUMN,
    QuoteError,
    delimited_rows,
    find_encoding,
    find_separator,
    plain_columns,
)
from comnivore.data.grid import read_grid
from comnivore.data.numbers import CODE, Mark, number_readings
from comnivore.data.workbook import workbook_rows
from comnivore.errors import InputError

_OTHER_FORMATS = (".xls", ".xlsb", ".ods", ".numbers", ".json", ".jsonl", ".zip", ".gz", ".npy")
_PLAIN_MARK = r"^-?(0{0}\d+|\d{{4,}}{0}\d+|\d+{0}(\d\d?|\d{{4,}})|\d+({1}\d{{3}})+{0}\d+)(e.*)?$"


def read_columns(path: Path, as_text: Iterable[str]) -> tuple[pd.DataFrame, list[str]]:
    """The table, and notes on what was left out.

    A column that is not plainly numbers or dates stays text, unchecked: it may never be used.
    """
    notes: list[str] = []
    keys = set(map(name_key, as_text))
    table, mark = read_cells(path, notes, keys)
    columns = {
        name: _text(cells, name, mark) if name_key(name) in keys else _values(cells, mark)
        for name, cells in zip(table.column_names, table.columns, strict=True)
    }
    return pd.DataFrame(columns), notes


def read_cells(
    path: Path, notes: list[str], text_keys: Container[str] = ()
) -> tuple[pa.Table, Mark | None]:
    """The cells as the file holds them, and its decimal mark unless that is left open."""
    suffix = path.suffix.lower()
    if suffix in _OTHER_FORMATS:
        raise InputError(f"{path}: {suffix} is not read. Save it as CSV, .xlsx, Parquet or .npz.")
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is a folder or a pipe, and a table must be a file.")
        if suffix in (".parquet", ".pq"):
            return _parquet(path), "."
        if suffix in (".xlsx", ".xlsm"):
            return read_grid(path, workbook_rows(path, notes), notes), "."
        return _delimited(path, notes, text_keys)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or error}.") from None
    except UnicodeError:
        raise InputError(f"{path} is in an unknown encoding. Save it as UTF-8.") from None


def _parquet(path: Path) -> pa.Table:
    import pyarrow.parquet as pq

    try:
        with path.open("rb") as file:
            parquet = pq.ParquetFile(file)
            limits.check_limit(len(parquet.schema_arrow), limits.COLUMNS, str(path), "columns")
            names = [name for name in parquet.schema_arrow.names if not name.startswith("__index_")]
            return parquet.read(names, use_threads=False)
    except pa.ArrowException as error:
        raise InputError(f"{path} cannot be read as Parquet: {error}") from None


def _delimited(
    path: Path, notes: list[str], text_keys: Container[str]
) -> tuple[pa.Table, Mark | None]:
    encoding = find_encoding(path)
    if not encoding.lower().startswith("utf"):
        notes.append(f"Read {path.name} as {encoding}. If letters look wrong, save it as UTF-8.")
    separator = find_separator(path, encoding, text_keys)
    how = (path, encoding, separator)
    try:
        table = read_grid(path, delimited_rows(*how), notes, partial(plain_columns, *how))
    except QuoteError:
        if separator not in ("\t", ONE_COLUMN):
            raise
        # Excel quotes the cells of such files; other programs leave quotation marks as they are.
        rows = delimited_rows(*how, quoted=False)
        table = read_grid(path, rows, notes)
    return table, _decimal_mark(table, separator)


def _decimal_mark(table: pa.Table, separator: str) -> Mark | None:
    """The mark that unmistakable cells, such as 0,5, use; failing those, the separator's usual."""
    cells = pa.concat_arrays([column.chunk(0)[:1000] for column in table.columns])
    points = _any_match(cells, _PLAIN_MARK.format(r"\.", ","))
    if points != _any_match(cells, _PLAIN_MARK.format(",", r"[. \x{a0}]")):
        return "." if points else ","
    commas = _any_match(cells, r"^-?\d+,\d+$")
    if separator == ";":
        return "," if commas and not points else None
    return None if separator == "\t" and commas else "."


def _any_match(cells: Any, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(cells, pattern)).as_py())


def _text(cells: pa.ChunkedArray, name: str, mark: Mark | None) -> pd.Series:
    """The cells as typed, except that numbers lose a mark that only this file could explain."""
    column = cells.to_pandas().rename(name)
    if mark == "." or not _any_match(cells, r"\d[.,]\d"):
        return column
    _, texts = distinct_texts(column)
    if has_codes(texts) or not number_readings(texts):
        return column
    return category_text(as_numbers(typed(column, mark)))


def _values(cells: pa.ChunkedArray, mark: Mark | None) -> Any:
    if pa.types.is_decimal(cells.type) or pa.types.is_null(cells.type):
        cells = cells.cast(pa.float64())
    if cells.type not in (pa.string(), pa.large_string()):
        return cells.to_pandas(date_as_object=False)
    values = _plain_numbers(cells, mark)
    if values is None:
        column = typed(cells.to_pandas(), mark)
        if column.dtype != float:
            return column
        values = column.to_numpy()
    whole = (np.abs(values) < 2**53).all() and (values == values.round()).all()
    return values.astype(np.int64) if whole else values


def _plain_numbers(cells: pa.ChunkedArray, mark: Mark | None) -> Any:
    """What `typed` would give for a column of ordinary numbers, many times faster; else None."""
    if _any_match(cells, CODE if mark == "." else CODE + r"|\."):
        return None
    if mark == ",":
        cells = pc.replace_substring(cells, ",", ".")
    try:
        return pc.if_else(pc.equal(cells, "NA"), None, cells).cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None
