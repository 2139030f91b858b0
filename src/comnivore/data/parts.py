"""Whatever a user passes as X, sorted into the parts of rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from comnivore.data.columns import require_columns
from comnivore.data.containers import check_length, split_columns
from comnivore.data.marks import Marks
from comnivore.data.notation import Notation, follow_notation, learn_notation
from comnivore.data.others import typed_others
from comnivore.data.recognition import recognise_input
from comnivore.data.rows import TABLE, Part, PartLayout, PartReader, Rows
from comnivore.data.wording import quoted
from comnivore.errors import InputError

__all__ = ["TABLE", "NamedInputs", "as_rows", "rows_like"]


@dataclass(frozen=True)
class NamedInputs:
    """What the user says of the columns."""

    columns: tuple[tuple[str, str], ...] = ()
    """Each column that an option names, with its kind."""
    folder: Path | None = None
    """Where the images' paths or names lie."""

    @classmethod
    def of(
        cls, text: Sequence[Any], image: Any, feature: Sequence[Any], folder: Any
    ) -> "NamedInputs":
        by_kind = {"image": [image] if image else [], "text": text, TABLE: feature}
        columns = tuple((str(name), kind) for kind, names in by_kind.items() for name in names)
        return cls(columns, None if folder is None else Path(folder).expanduser())


def as_rows(
    X: Any,
    kinds: Mapping[str, PartReader],
    named: NamedInputs,
    folder: Path | None = None,
    marks: Marks | None = None,
) -> Rows:
    """Rows to learn from. Paths lie in `folder`, unless the user has named another."""
    if isinstance(X, Rows):
        return X
    table, arrays = split_columns(X.to_frame() if isinstance(X, pd.Series) and named.columns else X)
    folder = named.folder or folder
    if table is not None:
        rows = _named_rows(table, arrays, kinds, named, folder, marks or Marks.of(table))
    elif named.columns:
        raise InputError(f"X has no column names, so it has no column {named.columns[0][0]!r}.")
    else:
        recognised = (name for name, kind in kinds.items() if kind.recognises(arrays[""]))
        kind = kinds["image" if named.folder else next(recognised, TABLE)]
        check_length(cells := kind.read(arrays[""], folder))
        cells, notations = learn_notation(cells) if kind.name == TABLE else (cells, ())
        rows = Rows((Part(kind.name, kind, kind.for_training(cells), notations),))
    if named.folder and not any(part.kind.name == "image" for part in rows.parts):
        raise InputError(
            "A folder of images is given, but no column of them. Name it with --image."
        )
    return rows


def rows_like(
    X: Any, layouts: Sequence[PartLayout], folder: Path | None = None, marks: Marks | None = None
) -> Rows:
    """Rows with these parts. A frame's columns are found by name, and an array's by position."""
    if isinstance(X, Rows):
        return X
    table, arrays = split_columns(X)
    if table is None and len(layouts) > 1:
        needed = [name for each in layouts for name in each.columns or [each.name]]
        raise InputError(f"The model reads the columns {quoted(needed)}: give a data frame.")
    parts = []
    for layout in layouts:
        values = arrays[""] if table is None else _find(table, arrays, layout, layouts)
        if layout.width and not layout.columns and isinstance(values, pd.DataFrame):
            _check_width(values, layout)
            values = follow_notation(values, [Notation(name) for name in values], marks)
        check_length(cells := layout.kind.read(values, folder))
        if layout.width and not (layout.columns and isinstance(values, pd.DataFrame)):
            _check_width(cells, layout)
            cells = cells.set_axis(layout.columns, axis=1) if layout.columns else cells
        if layout.notations:
            cells = follow_notation(cells, layout.notations, marks)
        parts.append(Part(layout.name, layout.kind, cells, layout.notations))
    return Rows(tuple(parts))


def _check_width(cells: Any, layout: PartLayout) -> None:
    if cells.shape[1] != layout.width:
        raise InputError(
            f"X has {cells.shape[1]} features, but Comnivore is expecting "
            f"{layout.width} features as input."
        )


def _find(
    table: pd.DataFrame, arrays: Mapping[str, Any], layout: PartLayout, all_: Sequence[PartLayout]
) -> Any:
    """A folder of images, or an .npz, has its one part under the kind's own name."""
    kind = layout.kind
    if len(all_) == 1 and layout.width and len(arrays) == 1:
        return next(iter(arrays.values()))
    values = kind.find(table, layout)
    if values is None and [each.kind.name for each in all_].count(kind.name) == 1:
        values = kind.find(table, PartLayout(kind.name, kind))
    if values is None:
        raise InputError(
            f"The model reads {kind.noun} from a column {layout.name!r}, but the data has "
            f"{quoted(table.columns)}."
        )
    return arrays.get(values.name, values) if isinstance(values, pd.Series) else values


def _named_rows(
    table: pd.DataFrame,
    arrays: Mapping[str, Any],
    kinds: Mapping[str, PartReader],
    named: NamedInputs,
    folder: Path | None,
    marks: Marks,
) -> Rows:
    kind_of, notes = _declared_kinds(table, arrays, kinds, named), list[str]()
    check_length(table)
    features = [name for name in table if not kind_of or kind_of.get(name) == TABLE]
    if nested := arrays.keys() & features:
        raise InputError(f"Column {quoted(nested)} holds lists. Give each value its own column.")
    typed, notations = learn_notation(table[features], marks)
    if not kind_of and (kind_of := recognise_input(typed, kinds, folder, notes)):
        features = []
    parts = []
    for kind in kinds.values():
        for name in (name for name in kind_of if kind_of[name] == kind.name != TABLE):
            cells = kind.read(arrays[name] if name in arrays else table[name], folder)
            parts.append(Part(name, kind, kind.for_training(cells)))
    if features:
        name = "table columns" if kind_of.get(TABLE, TABLE) != TABLE else TABLE
        cells = kinds[TABLE].for_training(kinds[TABLE].read(typed, folder))
        parts.append(Part(name, kinds[TABLE], cells, notations))
    others = table.assign(**dict.fromkeys(arrays)).drop(columns=[*kind_of, *features])
    return Rows(tuple(parts), typed_others(others, marks), tuple(notes))


def _declared_kinds(
    table: pd.DataFrame,
    arrays: Mapping[str, Any],
    kinds: Mapping[str, PartReader],
    named: NamedInputs,
) -> dict[str, str]:
    """The kind of each column that an option names, or that has a kind's own name."""
    columns = require_columns(table, [name for name, _ in named.columns])
    if table.columns.empty:
        raise InputError("The table has no columns to learn from.")
    if repeated := [name for name in columns if columns.count(name) > 1]:
        raise InputError(f"The column {repeated[0]!r} is named twice as an input.")
    kind_of = dict(zip(columns, (kind for _, kind in named.columns), strict=True))
    free = {name: kind for name, kind in kinds.items() if name not in (TABLE, *kind_of.values())}
    for column in table.columns.drop(columns):
        for name, kind in free.items():
            if kind.owns(column, arrays[column] if column in arrays else table[column]):
                kind_of[column] = name
    return kind_of
