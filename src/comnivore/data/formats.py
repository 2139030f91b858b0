"""Tables in formats that give their cells' types, each read by its own library."""

import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from comnivore import limits
from comnivore.data.opening import find_encoding, open_bytes, open_text
from comnivore.data.source import block_rows
from comnivore.errors import InputError

PARQUET = (".parquet", ".pq")


def parquet_blocks(root: Path, files: Sequence[Path], in_blocks: bool) -> Iterator[pd.DataFrame]:
    """The files as one table, whole or a block at a time.

    A folder such as `site=A` between `root` and a file is a column.
    """
    from pyarrow import dataset

    try:
        paths, base = [str(file.absolute()) for file in files], str(root.absolute())
        table = dataset.dataset(paths, partitioning="hive", partition_base_dir=base)
        if len({frozenset(part.physical_schema.names) for part in table.get_fragments()}) > 1:
            raise InputError(f"The Parquet files in {root} differ in their columns. Name one.")
        limits.check_limit(len(table.schema), limits.COLUMNS, str(root), "columns")
        names = [name for name in table.schema.names if not name.startswith("__index_")]
        if not in_blocks or table.count_rows() <= block_rows(len(names)):
            yield as_frame(table.to_table(names))
            return
        how = {"batch_size": block_rows(len(names)), "batch_readahead": 1, "fragment_readahead": 1}
        yield from map(as_frame, filter(len, table.to_batches(names, **how)))
    except pa.ArrowException as error:
        raise InputError(f"{root} cannot be read as Parquet: {error}") from None


def as_frame(table: pa.Table) -> pd.DataFrame:
    def column(cells: pa.Array) -> pd.Series:
        is_number = pa.types.is_decimal(cells.type) or pa.types.is_null(cells.type)
        return (cells.cast(pa.float64()) if is_number else cells).to_pandas(date_as_object=False)

    return pd.DataFrame(dict(zip(table.column_names, map(column, table.columns), strict=True)))


def _json_lines(path: Path, notes: list[str]) -> pd.DataFrame:
    with open_text(path, find_encoding(path, notes)) as file:
        lines = enumerate(file, start=1)
        return pd.DataFrame([_record(text, line) for line, text in lines if text.strip()])


def _record(text: str, line: int) -> dict[str, Any]:
    """With its texts trimmed, as the cells of any other table are."""
    try:
        cells = json.loads(text).items()
    except (ValueError, AttributeError):
        raise ValueError(f'line {line} is not one object, such as {{"label": 1}}.') from None
    return {name: cell.strip() if isinstance(cell, str) else cell for name, cell in cells}


def _stata(path: Path, notes: list[str]) -> pd.DataFrame:
    with open_bytes(path) as file:
        return pd.read_stata(file)


def _arff(path: Path, notes: list[str]) -> pd.DataFrame:
    from scipy.io import arff

    with open_text(path, find_encoding(path, notes)) as file:
        table = pd.DataFrame(arff.loadarff(file)[0])
    for name, column in table.select_dtypes(object).items():
        table[name] = column.str.decode("ascii").replace("?", None).astype("category")
    return table


TYPED: dict[str, tuple[str, Callable[[Path, list[str]], pd.DataFrame]]] = {
    ".jsonl": ("JSON Lines", _json_lines),
    ".ndjson": ("JSON Lines", _json_lines),
    ".dta": ("Stata", _stata),
    ".arff": ("ARFF", _arff),
}


def read_typed(path: Path, ending: str, notes: list[str]) -> pd.DataFrame:
    name, read = TYPED[ending]
    try:
        table = read(path, notes)
    except (InputError, MemoryError):
        raise
    # Each library raises many types of error on a damaged file.
    except Exception as error:
        raise InputError(f"{path} cannot be read as {name}: {error}") from None
    if table.empty:
        raise InputError(f"{path} is empty.")
    limits.check_limit(table.shape[1], limits.COLUMNS, str(path), "columns")
    return table.reset_index(drop=True)
