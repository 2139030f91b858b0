"""Paths, names, bytes, PIL images and arrays of pixels, as a list of images."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from comnivore.data.cells import first_value
from comnivore.data.containers import is_stored_file
from comnivore.data.folders import SUFFIXES
from comnivore.data.rows import Likeness
from comnivore.errors import InputError
from comnivore.features.columns import identifies_rows
from comnivore.kinds.image.depth import eight_bit
from comnivore.kinds.image.files import ImageSource, is_image
from comnivore.kinds.image.paths import ImageFinder

_NAMES_TRIED = 20


def are_images(values: Any) -> bool:
    """Strings are paths if most end as image files do, or if all are files."""
    if isinstance(values, np.ndarray):
        return values.ndim in (3, 4)
    if not isinstance(first := _unwrapped(first_value(values)), str):
        return _is_picture(first) or isinstance(first, os.PathLike) or np.ndim(first) >= 2
    sample = [str(_unwrapped(item)).strip() for item in values[:100]]
    return _mostly_have_endings(sample) or all(map(os.path.isfile, sample))


def likeness_to_images(column: pd.Series, folder: Path | None) -> Likeness | None:
    """Sure of pictures, and of names whose files are found. Endings alone leave it open."""
    sample = list(map(_unwrapped, column.iloc[:: max(len(column) // _NAMES_TRIED, 1)]))
    if _is_picture(first_value(sample)):
        return "surely"
    names = [str(item).strip() for item in sample if _is_name(item, folder)]
    has_endings = _mostly_have_endings(names)
    if not has_endings and not (folder and names and _are_ids(column)):
        return None
    found = map(ImageFinder(folder, names).matches, names)
    if sum(any(map(_has_ending, paths)) for paths in found) > 0.9 * len(names):
        return "surely"
    return "perhaps" if has_endings else None


def read_images(values: Any, folder: Path | None) -> list[ImageSource]:
    """A path, or a name with no ending, is looked for in `folder`."""
    if isinstance(values, np.ndarray):
        if values.ndim == 3 and values.shape[2] <= 4 < values.shape[1]:
            raise InputError(
                f"X is a single image, of shape {values.shape}. Pass a list, even for one."
            )
        if values.shape[1:] == (1,):
            values = values[:, 0]
    items = list(map(_unwrapped, values))
    finder = ImageFinder(folder, (str(item) for item in items if _is_name(item, folder)))
    return [
        finder.find(str(item), row) if _is_name(item, folder) else _picture(item, row)
        for row, item in enumerate(items, start=1)
    ]


def _unwrapped(item: Any) -> Any:
    return (item["bytes"] or item["path"]) if is_stored_file(item) else item


def _is_picture(item: Any) -> bool:
    return isinstance(item, Image.Image) or (isinstance(item, bytes) and is_image(item))


def _is_name(item: Any, folder: Path | None) -> bool:
    is_number = folder is not None and isinstance(item, int | np.integer)
    return is_number or (isinstance(item, str | os.PathLike) and bool(str(item).strip()))


def _has_ending(name: str | Path) -> bool:
    return str(name).lower().endswith(SUFFIXES)


def _mostly_have_endings(names: list[str]) -> bool:
    return sum(map(_has_ending, names)) > len(names) / 2


def _are_ids(column: pd.Series) -> bool:
    """Only these are worth a search of the folders."""
    return identifies_rows(column) or (column.dtype.kind == "O" and column.is_unique)


def _picture(item: Any, row: int) -> ImageSource:
    if isinstance(item, Image.Image | bytes):
        return item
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
