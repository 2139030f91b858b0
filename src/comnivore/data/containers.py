"""Frames, mappings, arrays and lists, as named columns or as bare values."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from comnivore import limits
from comnivore.data.cells import first_value
from comnivore.data.wording import quoted
from comnivore.errors import InputError


def split_columns(X: Any) -> tuple[pd.DataFrame | None, dict[str, Any]]:
    """The named columns, if any, and those that are arrays. Bare values have the name ""."""
    if isinstance(X, str | os.PathLike | Image.Image):
        raise InputError(f"X is a single {type(X).__name__}. Pass a list of rows, even for one.")
    if hasattr(X, "toarray"):
        raise InputError(
            "Sparse input is not supported. Pass X.toarray(), or the texts themselves."
        )
    if hasattr(X, "collect"):  # A lazy frame.
        X = X.collect()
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


def is_stored_file(item: Any) -> bool:
    """Whether it is an image as Hugging Face stores one."""
    return isinstance(item, Mapping) and item.keys() == {"bytes", "path"}


def _split_items(items: list[Any]) -> tuple[pd.DataFrame | None, dict[str, Any]]:
    check_length(items)
    if isinstance(first_value(items), Mapping) and not is_stored_file(first_value(items)):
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


def check_length(cells: Any) -> None:
    if len(cells) == 0:
        raise InputError("The data has no rows.")
