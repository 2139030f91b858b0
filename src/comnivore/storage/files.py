"""Files that appear whole or not at all."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from comnivore.errors import InputError


@contextmanager
def write_atomically(path: str | Path) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, which replaces `path` if the block succeeds."""
    path = Path(path).expanduser()
    if _is_stream(path):
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{secrets.token_hex(8)}{path.suffix}")
    try:
        yield partial
        flush(partial)
        if path.exists():
            shutil.copymode(path, partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def flush(path: Path) -> None:
    """Put a file on the disk, so that a rename after it cannot expose an empty one."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def check_output_file(path: str | Path, inputs: Iterable[str | Path] = ()) -> None:
    """Fail now, before the work, if `path` cannot be written or would replace an input.

    Where an input is a folder, every file that is already in it counts as an input.
    """
    path = Path(path).expanduser()
    if _is_stream(path):
        return
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    if path.exists():
        places = (path, *path.resolve().parents)
        for source in (Path(source).expanduser() for source in inputs):
            if source.exists() and any(source.samefile(place) for place in places):
                raise InputError(f"{path} is part of the input. Name another file to write.")
        if not os.access(path, os.W_OK):
            raise InputError(f"{path} cannot be written: it is read-only.")
    check_writable(path.resolve().parent, path)


def check_writable(folder: Path, destination: Path) -> None:
    """Fail unless files can be made in `folder`, which need not exist yet."""
    try:
        nearest = next(place for place in (folder, *folder.absolute().parents) if place.exists())
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(f"{destination} cannot be written: {error.strerror}.") from None


def _is_stream(path: Path) -> bool:
    return path.is_char_device() or path.is_fifo()
