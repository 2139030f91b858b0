"""The table within rows of cells: below any title, without empty rows, units or totals."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from comnivore import limits
from comnivore.data.header import Row, find_header
from comnivore.data.numbers import number_readings
from comnivore.data.source import block_rows
from comnivore.errors import InputError

_HEAD_ROWS = 50
_BLOCK_CELLS = 2**19
_TOTAL = re.compile(r"((grand )?totals?|sum|summe|gesamt|totale|totaal):?", re.IGNORECASE)


def read_grid(
    path: Path, rows: Iterable[Row], notes: list[str], in_blocks: bool = False
) -> Iterator[pa.Table]:
    """Named columns of trimmed text, null where empty: whole, or a block at a time."""
    rows = _filled(path, rows)
    head = list(islice(rows, _HEAD_ROWS))
    header, body = find_header(path, head, notes)
    records, width = _records(path, chain(body, rows), header), len(header.cells)

    def next_block() -> list[pa.Array]:
        block = islice(records, block_rows(width) if in_blocks else None)
        return _data_rows(_columns(block, width), header)

    columns, is_whole = next_block(), True
    if len(columns[0]) == 0:
        raise InputError(f"{path} has a header but no rows.")
    while len((following := next_block())[0]):
        yield _named(path, header, columns)
        columns, is_whole = following, False
    table = _named(path, header, columns)
    if _ends_in_totals(table, is_whole):
        notes.append("Left out the last row, which gives totals.")
        table = table.slice(0, len(table) - 1)
    if len(table) or is_whole:
        yield table


def _filled(path: Path, rows: Iterable[Row]) -> Iterator[Row]:
    """An empty cell that stands alone on its line was written on purpose, and stays."""
    for row in rows:
        if len(row.cells) > limits.COLUMNS:
            limits.check_limit(len(row.cells), limits.COLUMNS, str(path), "columns")
        if row.cells == [""] or any(map(str.strip, row.cells)):
            yield row


def _records(path: Path, rows: Iterable[Row], header: Row) -> Iterator[list[str]]:
    """Rows as wide as the header."""
    width = len(header.cells)
    named = max(place for place, name in enumerate(header.cells) if name.strip()) + 1
    for line, cells in rows:
        if len(cells) != width:
            if cells == [""]:
                continue
            if any(map(str.strip, cells[width:])) or len(cells) < named:
                raise InputError(
                    f"{path}, line {line}: the row has {len(cells)} cells, but the header on line "
                    f"{header.line} has {named}. Add or remove a separator, or quote the cell."
                )
            cells = cells[:width] + [""] * (width - len(cells))
        yield cells


def _columns(records: Iterator[list[str]], width: int) -> list[pa.Array]:
    """Block by block, since Arrow holds cells in a fifth of the memory that Python would."""
    blocks = [pa.array([], pa.large_string())]
    while block := list(chain.from_iterable(islice(records, _BLOCK_CELLS // width))):
        blocks.append(pa.array(block, pa.large_string()))
    cells = pa.concat_arrays(blocks)
    return [cells.take(np.arange(place, len(cells), width)) for place in range(width)]


def _data_rows(columns: list[pa.Array], header: Row) -> list[pa.Array]:
    """Trimmed, and without empty rows or the header that joined files repeat."""
    columns = [pc.utf8_trim_whitespace(column) for column in columns]
    if len(columns) > 1:
        for cells in ([""] * len(columns), [name.strip() for name in header.cells]):
            columns = _without_row(columns, cells)
    return [pc.if_else(pc.equal(column, ""), None, column) for column in columns]


def _without_row(columns: list[pa.Array], cells: list[str]) -> list[pa.Array]:
    same = pa.scalar(True)
    for column, cell in zip(columns, cells, strict=True):
        same = pc.and_(same, pc.equal(column, cell))
        if not same.true_count:
            return columns
    return [column.filter(pc.invert(same)) for column in columns]


def _named(path: Path, header: Row, columns: Sequence[pa.Array]) -> pa.Table:
    """A first column with no name is the index that pandas and R write, and is left out."""
    names = [" ".join(name.split()) for name in header.cells]
    named: dict[str, pa.Array] = {}
    for place, column in enumerate(columns):
        name = names[place] if place < len(names) else ""
        if name in named:
            raise InputError(f"{path} has two columns named {name!r}. Rename one.")
        if name or (place > 0 and column.null_count < len(column)):
            named[name or f"column {place + 1}"] = column
    return pa.table(named)


def _ends_in_totals(table: pa.Table, is_whole: bool) -> bool:
    """Whether the last row says "Total" and holds some column's sum, or more than a block's."""
    last = [column[-1].as_py() or "" for column in table.columns]
    caption = next((place for place, cell in enumerate(last) if cell), 0)
    if not _TOTAL.fullmatch(last[caption]):
        return False
    for column in table.columns[caption + 1 :]:
        for values in number_readings(column.fill_null("").to_pylist()).values():
            total, above = values[-1], np.nansum(values[:-1])
            if total and (np.isclose(above, total, rtol=1e-3) or (not is_whole and total > above)):
                return True
    return False
