"""The table within rows of cells: below any title, without empty rows, units or totals."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from comnivore import limits
from comnivore.data.columns import name_key
from comnivore.data.numbers import is_no_value, is_number, number_readings
from comnivore.data.wording import quoted
from comnivore.errors import InputError

_HEAD_ROWS = 50
_BLOCK_CELLS = 2**19
_TOTAL = re.compile(r"((grand )?totals?|sum|summe|gesamt|totale|totaal):?", re.IGNORECASE)


class Row(NamedTuple):
    line: int
    cells: list[str]


def read_grid(
    path: Path,
    rows: Iterable[Row],
    notes: list[str],
    read_plain: Callable[[Row], list[pa.Array] | None] = lambda _: None,
) -> pa.Table:
    """Named columns of trimmed text, null where empty.

    `read_plain` may give the columns from a row on at one go, which spares reading `rows`.
    """
    rows = _filled(path, rows)
    head = list(islice(rows, _HEAD_ROWS))
    start = _header_position(path, head)
    header, body = head[start], head[start + 1 :]
    if start:
        notes.append(f"Took line {header.line} as the header, and left out what stands above it.")
    if _is_units_row(body):
        notes.append(f"Left out line {body.pop(0).line}, which gives units.")
    columns = read_plain(body[0]) if body and len(body[0].cells) == len(header.cells) else None
    columns = columns or _columns(_records(path, chain(body, rows), header), len(header.cells))
    columns = _data_rows(columns, header)
    if len(columns[0]) == 0:
        raise InputError(f"{path} has a header but no rows.")
    table = _named(path, header, columns)
    if _ends_in_totals(table):
        notes.append("Left out the last row, which gives totals.")
        return table.slice(0, len(table) - 1)
    return table


def _filled(path: Path, rows: Iterable[Row]) -> Iterator[Row]:
    """An empty cell that stands alone on its line was written on purpose, and stays."""
    for row in rows:
        if len(row.cells) > limits.COLUMNS:
            limits.check_limit(len(row.cells), limits.COLUMNS, str(path), "columns")
        if row.cells == [""] or any(map(str.strip, row.cells)):
            yield row


def _header_position(path: Path, head: Sequence[Row]) -> int:
    """The first row that names every column in use, bar an index; or else the first wide row."""
    filled = [{place for place, cell in enumerate(row.cells) if cell.strip()} for row in head]
    if not any(filled):
        raise InputError(f"{path} is empty.")
    counts = Counter(chain.from_iterable(filled))
    in_use = {place for place, count in counts.items() if count > len(head) / 2} - {min(counts)}
    unnamed_index = [not row.cells[0] and bool(row.cells[-1]) for row in head]
    least = min(2, max(map(len, filled)))
    wide = [at for at, places in enumerate(filled) if len(places) + unnamed_index[at] >= least]
    for position, row in enumerate(head[:5]):
        # Above one or two columns a title can look like a header, but these names are unmistakable.
        keys = set(map(name_key, row.cells))
        if keys & {"text", "image"} and ("label" in keys or least == 1):
            return position
    for position in wide:
        cells = [cell.strip() for cell in head[position].cells]
        if cells[0].startswith("# "):
            continue
        if filled[position] >= in_use and (position == wide[0] or not any(map(is_number, cells))):
            return position
        if len(filled[position]) > max(len(in_use) / 2, 2):
            break
    return wide[0]


def _is_units_row(body: Sequence[Row]) -> bool:
    """Whether the first row holds words over columns of numbers, and nothing else."""
    if len(body) < 4 or len(body[0].cells) < 2:
        return False
    words = {place: cell.strip() for place, cell in enumerate(body[0].cells) if cell.strip()}
    if any(re.match(r"\W*\d", word) or is_number(word) for word in words.values()):
        return False
    if all(is_no_value(word) and word != "-" for word in words.values()):
        return False
    below = ([row.cells[at].strip() for row in body[1:] if at < len(row.cells)] for at in words)
    return all(any(map(is_number, cells)) and number_readings(cells) for cells in below)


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
    if _is_data(names):
        raise InputError(
            f"{path} has no header: it starts with {quoted(names, 4)}. Add a row of names."
        )
    named: dict[str, pa.Array] = {}
    for place, column in enumerate(columns):
        name = names[place] if place < len(names) else ""
        if name in named:
            raise InputError(f"{path} has two columns named {name!r}. Rename one.")
        if name or (place > 0 and column.null_count < len(column)):
            named[name or f"column {place + 1}"] = column
    return pa.table(named)


def _is_data(names: Sequence[str]) -> bool:
    """Numbers name columns only in order: a few whole ones, as years, or many, as wavelengths."""
    numbers = [name for name in names if is_number(name)]
    if len(numbers) <= len(names) / 2:
        return False
    values = next(iter(number_readings(numbers).values()), np.empty(0))
    steps = np.diff(values)
    if len(values) < 8:
        return bool((steps <= 0).any() or (values != values.round()).any())
    return not ((steps > 0).all() or (steps < 0).all())


def _ends_in_totals(table: pa.Table) -> bool:
    """Whether the last row says "Total" and holds some column's sum."""
    last = [column[-1].as_py() or "" for column in table.columns]
    caption = next((place for place, cell in enumerate(last) if cell), 0)
    if not _TOTAL.fullmatch(last[caption]):
        return False
    for column in table.columns[caption + 1 :]:
        for values in number_readings(column.fill_null("").to_pylist()).values():
            if values[-1] and np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-3):
                return True
    return False
