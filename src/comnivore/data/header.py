"""Which of a file's first rows names the columns, and which only describe them."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from comnivore.data.columns import name_key
from comnivore.data.numbers import is_no_value, is_number, number_readings
from comnivore.data.wording import quoted
from comnivore.errors import InputError

# A survey's export has the questions under the header, and their ids under those.
_MOST_CAPTION_ROWS = 2
_FEWEST_TO_SHOW_CATEGORIES = 10


class Row(NamedTuple):
    line: int
    cells: list[str]


def find_header(path: Path, head: Sequence[Row], notes: list[str]) -> tuple[Row, list[Row]]:
    """The header, and the rows of data below it."""
    start = _header_position(path, head)
    header, body = head[start], list(head[start + 1 :])
    names = [" ".join(name.split()) for name in header.cells]
    if _is_data(names, [row for row in body if row.cells != header.cells]):
        raise InputError(
            f"{path} has no header: it starts with {quoted(names, 4)}. Add a row of names."
        )
    if start:
        notes.append(f"Took line {header.line} as the header, and left out what stands above it.")
    for count in range(_MOST_CAPTION_ROWS, 0, -1):
        captions, below = body[:count], body[count:]
        if len(below) >= 3 and all(_describes(row, below) for row in captions):
            notes += [f"Left out line {row.line}, which describes the columns." for row in captions]
            return header, below
    return header, body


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


def _describes(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row has words, such as units or questions, where numbers and categories belong."""
    cells = [cell.strip() for cell in row.cells]
    if len(cells) < 2 or any(re.match(r"\W*\d", cell) or is_number(cell) for cell in cells):
        return False
    if all(is_no_value(cell) and cell != "-" for cell in cells):
        return False
    over_numbers = misfits = gaps = 0
    for place, cell in enumerate(cells):
        column = _column(below, place)
        is_numbers = any(map(is_number, column)) and bool(number_readings(column))
        recur = max(_FEWEST_TO_SHOW_CATEGORIES, 2 * len(set(column))) <= len(column)
        if cell and cell in column:
            return False
        over_numbers += bool(cell) and is_numbers
        misfits += not is_no_value(cell) and (is_numbers or recur)
        gaps += not cell and is_numbers and all(column)
    return over_numbers == sum(map(bool, cells)) or misfits + min(gaps, 1) >= 2


def _is_data(names: Sequence[str], body: Sequence[Row]) -> bool:
    """Whether most names are numbers, or recur in their own columns."""
    numbers = [name for name in names if is_number(name)]
    if len(numbers) > len(names) / 2:
        return not _are_in_order(numbers)
    words = [(at, name) for at, name in enumerate(names) if name and not is_number(name)]
    recurring = sum(name in _column(body, at) for at, name in words)
    return recurring > 0 and recurring + len(numbers) > max(len(names) / 2, 1)


def _are_in_order(numbers: Sequence[str]) -> bool:
    """Numbers name columns only in order: a few whole ones, as years, or many, as wavelengths."""
    values = next(iter(number_readings(numbers).values()), np.empty(0))
    steps = np.diff(values)
    if len(values) < 8:
        return bool((steps > 0).all() and (values == values.round()).all())
    return bool((steps > 0).all() or (steps < 0).all())


def _column(rows: Sequence[Row], place: int) -> list[str]:
    return [row.cells[place].strip() for row in rows if place < len(row.cells)]
