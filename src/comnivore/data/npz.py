"""An .npz of embeddings: `X`, `y` where there are labels, and further arrays as columns."""

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
from numpy.lib import format as npy
from numpy.typing import NDArray

from comnivore import limits
from comnivore.data.columns import find_column, name_key
from comnivore.data.source import Source
from comnivore.data.wording import quoted
from comnivore.errors import InputError
from comnivore.storage.cache_folder import cache_folder

_MAPPED_FROM_BYTES = 2**30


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
    with archive.open(f"{features}.npy") as file:
        shape, _, _ = _read_header(file)
    if len(shape) != 2:
        raise InputError(f"X in {path} has shape {shape}, but embeddings are (rows, features).")
    limits.check_limit(shape[1], limits.COLUMNS, f"X in {path}", "columns")
    columns = pd.DataFrame(index=range(shape[0]))
    for name in names:
        if name != features and name_key(name) in wanted:
            columns[name] = _column(_array(archive, path, name), name, shape[0])
        elif name != features:
            columns[name] = None  # Only so that a message about a missing column can list it.
    label = find_column(names, "y") or find_column(names, "label") or "y"
    return Source(columns, {"embedding": _array(archive, path, features)}, label)


def _read_header(file: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    first_version = npy.read_magic(file) == (1, 0)
    return (npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0)(file)


def _array(archive: zipfile.ZipFile, path: Path, name: str) -> NDArray[Any]:
    with archive.open(f"{name}.npy") as file:
        _, _, dtype = _read_header(file)
    if dtype.hasobject:
        raise InputError(
            f"{name!r} in {path} holds Python objects, which could run code when loaded. "
            f"Save it as np.array({name}, dtype=str), or as numbers."
        )
    with archive.open(f"{name}.npy") as file:
        if archive.getinfo(f"{name}.npy").file_size < _MAPPED_FROM_BYTES:
            return npy.read_array(file, allow_pickle=False)
        return _mapped(file)


def _mapped(file: IO[bytes]) -> NDArray[Any]:
    """A map of a nameless copy. In the archive it is unaligned, so each product would copy it."""
    shape, fortran, dtype = _read_header(file)
    cache_folder().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=cache_folder()) as copy:
        shutil.copyfileobj(file, copy, 2**22)
        copy.flush()
        return np.memmap(copy, dtype, "r", shape=shape, order="F" if fortran else "C")


def _column(values: NDArray[Any], name: str, length: int) -> NDArray[Any]:
    if values.shape not in ((length,), (length, 1)):
        raise InputError(f"X has {length:,} rows, but {name!r} has shape {values.shape}.")
    return np.strings.decode(values.ravel()) if values.dtype.kind == "S" else values.ravel()
