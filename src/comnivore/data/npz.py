"""An .npz of embeddings: `X`, `y` where there are labels, and further arrays as columns."""

import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.lib import format as npy
from numpy.typing import NDArray

from comnivore import limits
from comnivore.data.columns import find_column, name_key
from comnivore.data.kinds import as_inputs
from comnivore.data.source import Source
from comnivore.data.wording import quoted
from comnivore.errors import InputError


def read_npz(path: Path, wanted: Iterable[str]) -> Source:
    """Only `X`, `y` and the arrays `wanted` are loaded, and nothing is ever unpickled."""
    try:
        with zipfile.ZipFile(path) as archive:
            return _read(archive, path, {"y", *map(name_key, wanted)})
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError) as error:
        raise InputError(f"{path} cannot be read as an .npz: {error}.") from None


def _read(archive: zipfile.ZipFile, path: Path, wanted: set[str]) -> Source:
    names = [name.removesuffix(".npy") for name in archive.namelist() if name.endswith(".npy")]
    if (features := find_column(names, "X")) is None:
        raise InputError(f"{path} has no array named 'X'. Its arrays: {quoted(names)}.")
    shape, _ = _header(archive, features)
    if len(shape) != 2:
        raise InputError(f"X in {path} has shape {shape}, but embeddings are (rows, features).")
    limits.check_limit(shape[1], limits.COLUMNS, f"X in {path}", "columns")
    columns = pd.DataFrame(index=range(shape[0]))
    for name in names:
        if name != features and name_key(name) in wanted:
            columns[name] = _column(_array(archive, path, name), name, shape[0])
        elif name != features:
            columns[name] = None  # Only so that a message about a missing column can list it.
    label = "y" if find_column(names, "y") else "label"
    return Source(as_inputs(_array(archive, path, features), "embeddings"), columns, label)


def _header(archive: zipfile.ZipFile, name: str) -> tuple[tuple[int, ...], np.dtype[Any]]:
    with archive.open(f"{name}.npy") as file:
        first_version = npy.read_magic(file) == (1, 0)
        read = npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0
        shape, _, dtype = read(file)
    return shape, dtype


def _array(archive: zipfile.ZipFile, path: Path, name: str) -> NDArray[Any]:
    if _header(archive, name)[1].hasobject:
        raise InputError(
            f"{name!r} in {path} holds Python objects, which could run code when loaded. "
            f"Save it as np.array({name}, dtype=str), or as numbers."
        )
    with archive.open(f"{name}.npy") as file:
        return npy.read_array(file, allow_pickle=False)


def _column(values: NDArray[Any], name: str, length: int) -> NDArray[Any]:
    if values.shape not in ((length,), (length, 1)):
        raise InputError(f"X has {length:,} rows, but {name!r} has shape {values.shape}.")
    return np.strings.decode(values.ravel()) if values.dtype.kind == "S" else values.ravel()
