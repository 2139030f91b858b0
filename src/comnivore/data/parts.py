"""Whatever a user passes as X, sorted into the parts of rows."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from comnivore import limits
from comnivore.data.cells import first_value
from comnivore.data.columns import require_columns
from comnivore.data.rows import Part, PartLayout, PartReader, Rows
from comnivore.data.wording import quoted
from comnivore.errors import InputError

TABLE = "table"
"""The kind, and the part, that the feature columns make up."""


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
    X: Any, kinds: Mapping[str, PartReader], named: NamedInputs, folder: Path | None = None
) -> Rows:
    """Rows to learn from. Paths lie in `folder`, unless the user has named another."""
    if isinstance(X, Rows):
        return X
    table, arrays = _split(X.to_frame() if isinstance(X, pd.Series) and named.columns else X)
    unused: list[str] = []
    if table is not None:
        found, unused = _sort_columns(table, arrays, kinds, named)
    elif named.columns:
        raise InputError(f"X has no column names, so it has no column {named.columns[0][0]!r}.")
    else:
        values = arrays[""]
        recognised = (name for name, kind in kinds.items() if kind.recognises(values))
        kind = "image" if named.folder else next(recognised, TABLE)
        found = [(kind, kinds[kind], values)]
    if named.folder and not any(kind.name == "image" for _, kind, _ in found):
        raise InputError(
            "A folder of images is given, but no column of them. Name it with --image."
        )
    cells = [kind.read(values, named.folder or folder) for _, kind, values in found]
    _check_length(cells[0])
    pairs = zip(found, cells, strict=True)
    parts = tuple(Part(name, kind, kind.for_training(own)) for (name, kind, _), own in pairs)
    return Rows(parts) if table is None else Rows(parts, table[unused])


def rows_like(X: Any, layouts: Sequence[PartLayout], folder: Path | None = None) -> Rows:
    """Rows with these parts. A frame's columns are found by name, and an array's by position."""
    if isinstance(X, Rows):
        return X
    table, arrays = _split(X)
    if table is None and len(layouts) > 1:
        needed = [name for each in layouts for name in each.columns or [each.name]]
        raise InputError(f"The model reads the columns {quoted(needed)}: give a data frame.")
    parts = []
    for layout in layouts:
        values = arrays[""] if table is None else _find(table, arrays, layout, layouts)
        cells = layout.kind.read(values, folder)
        _check_length(cells)
        if layout.width and not (layout.columns and table is not None):
            if cells.shape[1] != layout.width:
                raise InputError(
                    f"X has {cells.shape[1]} features, but Comnivore is expecting "
                    f"{layout.width} features as input."
                )
            cells = cells.set_axis(layout.columns, axis=1) if layout.columns else cells
        parts.append(Part(layout.name, layout.kind, cells))
    return Rows(tuple(parts))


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


def _sort_columns(
    table: pd.DataFrame,
    arrays: Mapping[str, Any],
    kinds: Mapping[str, PartReader],
    named: NamedInputs,
) -> tuple[list[tuple[str, PartReader, Any]], list[str]]:
    """The name, kind and values of each part, and the columns that are left over."""
    columns = require_columns(table, [name for name, _ in named.columns])
    if repeated := [name for name in columns if columns.count(name) > 1]:
        raise InputError(f"The column {repeated[0]!r} is named twice as an input.")
    kind_of = dict(zip(columns, (kind for _, kind in named.columns), strict=True))
    free = {name: kind for name, kind in kinds.items() if name not in (TABLE, *kind_of.values())}
    for column in table.columns.drop(columns):
        for name, kind in free.items():
            if kind.owns(column, arrays[column] if column in arrays else table[column]):
                kind_of[column] = name
    kind_of = kind_of or dict.fromkeys(table, TABLE)
    if not kind_of:
        raise InputError("The table has no columns to learn from.")
    features = [name for name in table if kind_of.get(name) == TABLE]
    if nested := arrays.keys() & features:
        raise InputError(f"Column {quoted(nested)} holds lists. Give each value its own column.")
    found = [
        (column, kinds[kind], arrays[column] if column in arrays else table[column])
        for column, kind in sorted(kind_of.items(), key=lambda each: list(kinds).index(each[1]))
        if kind != TABLE
    ]
    if features:
        name = "table columns" if kind_of.get(TABLE, TABLE) != TABLE else TABLE
        found.append((name, kinds[TABLE], table[features]))
    return found, [name for name in table if name not in kind_of]


def _split(X: Any) -> tuple[pd.DataFrame | None, dict[str, Any]]:
    """The named columns, if any, and those that are arrays. Bare values have the name ""."""
    if isinstance(X, str | os.PathLike | Image.Image):
        raise InputError(f"X is a single {type(X).__name__}. Pass a list of rows, even for one.")
    if hasattr(X, "toarray"):
        raise InputError(
            "Sparse input is not supported. Pass X.toarray(), or the texts themselves."
        )
    if hasattr(X, "to_pandas"):
        X = X.to_pandas()
    if isinstance(X, Mapping):
        arrays = {str(name): each for name, each in X.items() if getattr(each, "ndim", 1) > 1}
        stand_ins = {name: range(len(array)) for name, array in arrays.items()}
        return _with_names(pd.DataFrame({**X, **stand_ins})), arrays
    if isinstance(X, pd.DataFrame):
        return _with_names(X), {}
    if hasattr(X, "__array__") and np.ndim(array := np.asarray(X)) != 1:
        return None, {"": array}
    if not np.iterable(X):
        raise InputError(f"X must be images, texts, a table or an array, not {type(X).__name__}.")
    return _split_items(list(X))


def _split_items(items: list[Any]) -> tuple[pd.DataFrame | None, dict[str, Any]]:
    _check_length(items)
    if isinstance(first_value(items), Mapping):
        return _with_names(pd.DataFrame(items)), {}
    if not isinstance(first_value(items), Image.Image) and np.ndim(first_value(items)) == 1:
        if len({np.shape(item) for item in items}) > 1:
            raise InputError("The rows of X differ in length.")
        array = np.array(items)
        return None, {"": array if array.dtype.kind in "biufc" else np.array(items, dtype=object)}
    return None, {"": items}


def _with_names(frame: pd.DataFrame) -> pd.DataFrame:
    limits.check_limit(frame.shape[1], limits.COLUMNS, "The table", "columns")
    names = pd.Index([f"x{name}" if isinstance(name, int) else str(name) for name in frame.columns])
    if names.has_duplicates:
        raise InputError(f"Two columns are both named {quoted(names[names.duplicated()], 1)}.")
    return frame.set_axis(names, axis=1).reset_index(drop=True)


def as_matrix(values: Any) -> Any:
    """A bare array, checked to have one row for each example."""
    array = np.asarray(values)
    if array.ndim != 2:
        raise InputError(f"X has shape {array.shape}. Reshape your data to one row per example.")
    if array.dtype.kind == "c":
        raise InputError("Complex data not supported.")
    limits.check_limit(array.shape[1], limits.COLUMNS, "The array", "columns")
    return array


def _check_length(cells: Any) -> None:
    if len(cells) == 0:
        raise InputError("The data has no rows.")
