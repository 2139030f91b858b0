"""Paths, names, PIL images and arrays of pixels, as a list of images."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from comnivore.data.cells import first_value
from comnivore.data.folders import SUFFIXES
from comnivore.data.wording import quoted
from comnivore.errors import InputError
from comnivore.kinds.image.files import ImageSource, eight_bit


def are_images(values: Any) -> bool:
    """Strings are paths if most end as image files do, or if all are files."""
    if isinstance(values, np.ndarray):
        return values.ndim in (3, 4)
    if not isinstance(first := first_value(values), str):
        return isinstance(first, os.PathLike | Image.Image) or np.ndim(first) >= 2
    sample = [str(item).strip() for item in values[:100]]
    named = sum(text.lower().endswith(SUFFIXES) for text in sample)
    return named > len(sample) / 2 or all(map(os.path.isfile, sample))


def read_images(values: Any, folder: Path | None) -> list[ImageSource]:
    """A path, or a name with no ending, is looked for in `folder`."""
    if isinstance(values, np.ndarray):
        if values.ndim == 3 and values.shape[2] <= 4 < values.shape[1]:
            raise InputError(
                f"X is a single image, of shape {values.shape}. Pass a list, even for one."
            )
        if values.ndim > 2 and values.size:
            values = eight_bit(values)
        elif values.shape[1:] == (1,):
            values = values[:, 0]
    by_stem = cache(_images_by_stem)
    return [_image(item, row, folder, by_stem) for row, item in enumerate(values, start=1)]


def _image(
    item: Any, row: int, folder: Path | None, by_stem: Callable[[Path], dict[str, list[Path]]]
) -> ImageSource:
    if isinstance(item, Image.Image):
        return item
    is_name = isinstance(item, str | os.PathLike) or (folder and isinstance(item, int | np.integer))
    if is_name and str(item).strip():
        path = _path(str(item), folder)
        if folder is None or path.name.lower().endswith(SUFFIXES) or os.path.isfile(path):  # noqa: PTH113
            return path
        if len(matches := by_stem(path.parent).get(path.name, [path])) > 1:
            raise InputError(
                f"Row {row:,} could mean any of {quoted(each.name for each in matches)}."
            )
        return matches[0]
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


def _path(text: str, folder: Path | None) -> Path:
    """Windows' backslashes and macOS's split accents are forgiven."""
    slashed = os.path.expanduser(text.replace("\\", "/"))  # noqa: PTH111 (no error on "~a.jpg")
    spellings = [slashed, text, *(unicodedata.normalize(form, slashed) for form in ("NFC", "NFD"))]
    paths = [Path(folder or "", spelling) for spelling in dict.fromkeys(spellings)]
    return paths[0] if len(paths) == 1 else next(filter(os.path.exists, paths), paths[0])


def _images_by_stem(folder: Path) -> dict[str, list[Path]]:
    found = defaultdict(list)
    for path in sorted(folder.glob("*")):
        if path.name.lower().endswith(SUFFIXES):
            found[path.stem].append(path)
    return found
