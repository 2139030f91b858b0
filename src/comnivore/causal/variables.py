"""The arguments of `discover` as one frame, with a column for every node."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from comnivore.errors import InputError

_MOST_CLASSES = 16


@dataclass(frozen=True)
class Variables:
    """The table's columns bar the environment, then a label and nuisances given as values."""

    frame: pd.DataFrame
    names: tuple[str, ...]
    label: str | None
    nuisances: tuple[str, ...]
    environments: pd.Series | None


def gather_variables(table: Any, label: Any, environments: Any, nuisance: Any) -> Variables:
    """Each of the last three is a column's name or one value a row; nuisances may be several."""
    frame = _as_frame(table)
    sites = None if environments is None else _column(frame, environments, "environment")
    labels = [] if label is None else [_column(frame, label, "label")]
    nuisances = [_column(frame, given, "nuisance") for given in _each(nuisance, len(frame))]
    named = [str(column.name) for column in (sites, *labels, *nuisances) if column is not None]
    _refuse_repeats(named, "is given in two roles")
    if sites is not None and sites.name in frame:
        frame = frame.drop(columns=sites.name)
    for column in (*labels, *nuisances):
        frame = _with_column(frame, _classes_as_categories(column))
    label_name = str(labels[0].name) if labels else None
    nuisance_names = tuple(str(column.name) for column in nuisances)
    return Variables(frame, tuple(frame.columns.tolist()), label_name, nuisance_names, sites)


def _with_column(frame: pd.DataFrame, column: pd.Series) -> pd.DataFrame:
    """A column keeps its place, and a new one goes last. Inserting would warn on wide tables."""
    if column.name not in frame:
        return pd.concat([frame, column], axis=1)
    frame = frame.copy(deep=False)
    frame[column.name] = column
    return frame


def _as_frame(table: Any) -> pd.DataFrame:
    if hasattr(type(table), "to_pandas"):  # PyArrow and Polars
        table = table.to_pandas()
    elif hasattr(type(table), "toarray"):
        table = table.toarray()
    if not isinstance(table, pd.DataFrame):
        if not isinstance(table, dict) and np.ndim(table) != 2:
            found = f"{type(table).__name__} of shape {np.shape(table)}"
            raise InputError(f"The table must be a data frame or a 2-D array, not {found}.")
        table = pd.DataFrame(table, copy=False).infer_objects()
    given = table.columns.tolist()
    names = [str(name) for name in given]
    _refuse_repeats(names, "names two columns")
    return table if names == given else table.set_axis(names, axis=1)


def _refuse_repeats(names: list[str], fault: str) -> None:
    if len(set(names)) < len(names):
        raise InputError(f"{next(name for name in names if names.count(name) > 1)!r} {fault}.")


def _each(nuisance: Any, rows: int) -> list[Any]:
    """One name, or one column of values, for each nuisance."""
    if nuisance is None:
        return []
    if isinstance(nuisance, list | tuple) and len(nuisance) != rows:
        return list(nuisance)
    if isinstance(nuisance, pd.DataFrame | dict):
        return [pd.Series(values, name=name) for name, values in nuisance.items()]
    if np.ndim(nuisance) == 2:
        return _each(pd.DataFrame(nuisance).add_prefix("nuisance "), rows)
    return [nuisance]


def _column(frame: pd.DataFrame, given: Any, role: str) -> pd.Series:
    """The column that `given` names, or its values row by row under a name of their own."""
    if np.ndim(given) == 0:
        if str(given) not in frame:
            raise InputError(f"The table has no column {given!r} to use as the {role}.")
        return frame[str(given)]
    if np.ndim(given) != 1 or len(given) != len(frame):
        raise InputError(f"The {role} has shape {np.shape(given)}, for {len(frame)} rows.")
    column = pd.Series(given).set_axis(frame.index)
    return column.rename(_free_name(frame, column, role))


def _free_name(frame: pd.DataFrame, column: pd.Series, role: Hashable) -> str:
    """Values that a column already holds under their name are that column, not a second node."""
    name = str(role if column.name is None else column.name)
    while name in frame and not frame[name].equals(column):
        name += "_"
    return name


def _classes_as_categories(column: pd.Series) -> pd.Series:
    """A few whole numbers are the codes of classes, which have no order."""
    if column.dtype.kind not in "iuf":
        return column
    values = column.dropna().unique()
    coded = 2 < len(values) <= _MOST_CLASSES and (np.asarray(values) % 1 == 0).all()
    return column.astype("category") if coded else column
