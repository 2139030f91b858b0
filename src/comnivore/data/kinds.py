"""Whatever a user passes as X, as checked rows of one kind."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from PIL import Image

from comnivore import limits
from comnivore.data.cells import check_text_column, one_spelling
from comnivore.data.columns import find_column
from comnivore.data.images import SUFFIXES, eight_bit
from comnivore.data.inputs import ImageSource, Inputs, Kind
from comnivore.data.wording import quoted
from comnivore.errors import InputError

_EMBEDDING_WIDTH = 64
_MOST_CATEGORIES = 10_000
_BLOCK_CELLS = 2**22
_CONTENT_COLUMNS: dict[Kind, str] = {"images": "image", "texts": "text"}
_NOUNS = {
    "images": "images (files, or a column 'image')",
    "texts": "texts (a list, or a column 'text')",
    "table": "a table of features",
    "embeddings": "embeddings",
}


def as_inputs(X: Any, kind: Kind | None = None) -> Inputs:
    """Images, texts, a table or embeddings. `kind`, which a fitted model knows, settles which."""
    inputs = X if isinstance(X, Inputs) else _convert(X, kind)
    if kind and inputs.kind != kind:
        if {kind, inputs.kind} != {"table", "embeddings"}:
            raise InputError(f"The model reads {_NOUNS[kind]}, not {_NOUNS[inputs.kind]}.")
        inputs = _from_array(np.asarray(inputs.rows), kind)
    if len(inputs) == 0:
        raise InputError("The data has no rows.")
    return inputs


def content_column(columns: Any) -> tuple[Kind, str] | None:
    """The column of image paths or, failing that, of texts."""
    for kind, name in _CONTENT_COLUMNS.items():
        if column := find_column(columns, name):
            return kind, column
    return None


def check_table(table: pd.DataFrame) -> pd.DataFrame:
    """The table with each category spelled one way. Infinite or ambiguous cells are refused."""
    floats = table.select_dtypes("floating")
    if (infinite := np.argwhere(np.isinf(floats.to_numpy(float, na_value=np.nan)))).size:
        row, column = infinite[0]
        raise InputError(
            f"Column {floats.columns[column]!r} is infinite in row {row + 1:,}. "
            "Correct or empty such cells, or leave the column out."
        )
    respelled = table.copy(deep=False)
    for name, column in table.select_dtypes(["object", "string"]).items():
        if not all(map(pd.api.types.is_scalar, column.dropna().head(100))):
            raise InputError(f"Column {name!r} holds lists or records. Give each its own column.")
        check_text_column(column)
        if pd.api.types.infer_dtype(column) == "string" and column.nunique() <= _MOST_CATEGORIES:
            respelled[name] = one_spelling(column).astype(column.dtype)
    return respelled


def _convert(X: Any, kind: Kind | None) -> Inputs:
    if isinstance(X, str | os.PathLike | Image.Image):
        raise InputError(f"X is a single {type(X).__name__}. Pass a list of rows, even for one.")
    if hasattr(X, "toarray"):
        raise InputError(
            "Sparse input is not supported. Pass X.toarray(), or the texts themselves."
        )
    if hasattr(X, "to_pandas"):
        X = X.to_pandas()
    if isinstance(X, pd.DataFrame | Mapping):
        return _from_frame(pd.DataFrame(X), kind)
    if hasattr(X, "__array__") and np.ndim(np.asarray(X)) != 1:
        return _from_array(np.asarray(X), kind)
    if not np.iterable(X):
        raise InputError(f"X must be images, texts, a table or an array, not {type(X).__name__}.")
    return _from_items(list(X), kind)


def _from_frame(frame: pd.DataFrame, kind: Kind | None) -> Inputs:
    limits.check_limit(frame.shape[1], limits.COLUMNS, "The table", "columns")
    names = pd.Index([f"x{name}" if isinstance(name, int) else str(name) for name in frame.columns])
    if names.has_duplicates:
        raise InputError(f"Two columns are both named {quoted(names[names.duplicated()], 1)}.")
    if names.empty and kind is None:
        raise InputError("The table has no columns to learn from.")
    frame = frame.set_axis(names, axis=1).reset_index(drop=True)
    candidates = [find_column(names, "text") or ""] if kind == "texts" else names
    if kind != "table" and (content := content_column(candidates)):
        return _from_items(frame[content[1]].tolist(), content[0])
    return Inputs("table", frame.infer_objects())


def _from_items(items: list[Any], kind: Kind | None) -> Inputs:
    first = next((item for item in items if not _is_missing(item)), "")
    if kind == "texts" or (kind != "images" and isinstance(first, str) and not _are_paths(items)):
        return Inputs("texts", [_text(item, row) for row, item in enumerate(items, start=1)])
    if isinstance(first, str | os.PathLike | Image.Image) or np.ndim(first) >= 2:
        return Inputs("images", [_image(item, row) for row, item in enumerate(items, start=1)])
    if isinstance(first, Mapping):
        return _from_frame(pd.DataFrame(items), kind)
    if len({np.shape(item) for item in items}) > 1:
        raise InputError("The rows of X differ in length.")
    return _from_array(np.array(items, dtype=object if isinstance(first, list) else None), kind)


def _from_array(array: NDArray[Any], kind: Kind | None) -> Inputs:
    if array.ndim == 3 and array.shape[2] <= 4 < array.shape[1]:
        raise InputError(f"X is a single image, of shape {array.shape}. Pass a list, even for one.")
    if array.ndim in (3, 4):
        return _from_items(list(eight_bit(array) if array.size else array), "images")
    if array.ndim != 2:
        raise InputError(f"X has shape {array.shape}. Reshape your data to one row per example.")
    if array.dtype.kind == "c":
        raise InputError("Complex data not supported.")
    limits.check_limit(array.shape[1], limits.COLUMNS, "The array", "columns")
    if kind == "embeddings" or (kind is None and array.shape[1] >= _EMBEDDING_WIDTH):
        return Inputs("embeddings", _embeddings(array))
    if kind in _CONTENT_COLUMNS and array.shape[1] == 1:
        return _from_items(array[:, 0].tolist(), kind)
    return _from_frame(pd.DataFrame(array, copy=False), "table")


def _embeddings(array: NDArray[Any]) -> NDArray[np.float32]:
    try:
        with np.errstate(over="ignore"):
            rows = array.astype(np.float32, copy=False)
    except ValueError as error:
        raise InputError(f"Embeddings must be numbers: {error}.") from None
    step = max(_BLOCK_CELLS // max(rows.shape[1], 1), 1)
    for start in range(0, len(rows), step):
        if not (finite := np.isfinite(rows[start : start + step]).all(axis=1)).all():
            raise InputError(
                f"Row {start + finite.argmin() + 1:,} of the embeddings has NaN or infinite "
                "values. If these are a table's columns with empty cells, give them as a table."
            )
    return rows


def _is_missing(item: Any) -> bool:
    return bool(pd.api.types.is_scalar(item) and pd.isna(item))


def _are_paths(items: list[Any]) -> bool:
    """Most end as image files do; or all are files, if they lack such an ending."""
    sample = [str(item).strip() for item in items[:100]]
    named = sum(text.lower().endswith(SUFFIXES) for text in sample)
    return named > len(sample) / 2 or (bool(sample) and all(map(os.path.isfile, sample)))


def _text(item: Any, row: int) -> str:
    if not pd.api.types.is_scalar(item):
        raise InputError(f"Row {row:,} is a {type(item).__name__}, not a text.")
    text = "" if _is_missing(item) else str(item)
    limits.check_limit(len(text), limits.TEXT_LENGTH, f"The text in row {row:,}", "characters")
    return text


def _image(item: Any, row: int) -> ImageSource:
    if isinstance(item, Image.Image):
        return item
    if isinstance(item, str | os.PathLike) and str(item).strip():
        return Path(os.path.expanduser(item))  # noqa: PTH111 (Path's own fails on "~name.jpg")
    pixels = np.asarray(item)
    if pixels.ndim == 3 and pixels.shape[0] in (1, 3) and pixels.shape[2] > 4:
        pixels = np.moveaxis(pixels, 0, 2)
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[:, :, 0]
    shaped = pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] <= 4)
    if not shaped or pixels.size == 0 or pixels.dtype.kind not in "biuf":
        found = f"an array of shape {pixels.shape}" if pixels.ndim else "no image"
        raise InputError(f"Row {row:,} has {found}; an image is a path or (height, width, 3).")
    return eight_bit(pixels)
