"""A model's folder. A kill or a full disk at any moment leaves the old model or the new one."""

import re
import secrets
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any

from comnivore.errors import InputError
from comnivore.storage.files import check_writable, flush
from comnivore.storage.manifest import MANIFEST, WEIGHTS, damaged, pack, read_manifest, unpack
from comnivore.storage.records import Record

_STAGING = re.compile(r"\.saving-[0-9a-f]{16}")
_DESKTOP_FILES = (".DS_Store", "Thumbs.db", "desktop.ini")


def check_destination(folder: str | Path) -> None:
    """Fail now, before the work, unless `folder` is new, empty or a model, and can be written."""
    folder = Path(folder).expanduser()
    try:
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file, and a model is a folder. Name a new folder.")
        if folder.is_dir() and not _holds_model(folder) and not _is_vacant(folder):
            raise InputError(f"{folder} holds other files and is not a model. Name a new folder.")
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}.") from None
    check_writable(folder, folder)


def save_model(
    folder: str | Path,
    model: Any,
    records: Iterable[Record],
    extra_files: Mapping[str, str] = MappingProxyType({}),
) -> None:
    """Save `model`, with text files such as its report, in place of any model that is there."""
    folder = Path(folder).expanduser()
    check_destination(folder)
    core = pack(model, records, extra_files)
    extras = {name: text.encode(errors="replace") for name, text in extra_files.items()}
    try:
        if folder.exists():
            _replace(folder, core, extras)
        else:
            _create(folder.resolve(), core | extras)
    except OSError as error:
        raise InputError(f"The model could not be saved in {folder}: {error.strerror}.") from None


def load_model(
    folder: str | Path,
    records: Iterable[Record],
    supplied: Iterable[Any] = (),
    moved: Mapping[str, str] = MappingProxyType({}),
) -> Any:
    """What was saved. `supplied` has the user's own functions: a list, or a mapping by name."""
    folder = Path(folder).expanduser()
    try:
        if not folder.is_dir():
            raise InputError(f"There is no model folder at {folder}.")
        if manifest := read_manifest(folder):
            return unpack(folder, manifest, records, supplied, moved)
        if _holds_model(folder):
            raise damaged(folder, f"{MANIFEST} is missing or cannot be parsed")
    except OSError as error:
        raise InputError(f"The model in {folder} cannot be read: {error.strerror}.") from None
    raise InputError(f"{folder} is not a Comnivore model: it has no {MANIFEST} of one.")


def _holds_model(folder: Path) -> bool:
    """Whether it has our manifest or, as a damaged or half-saved model does, our weights."""
    return bool(read_manifest(folder)) or any(WEIGHTS.fullmatch(p.name) for p in folder.iterdir())


def _is_vacant(folder: Path) -> bool:
    return all(p.name in _DESKTOP_FILES or _STAGING.fullmatch(p.name) for p in folder.iterdir())


def _create(folder: Path, contents: Mapping[str, bytes]) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    prefix = f".{folder.name[:200]}"
    try:
        _stage(folder.parent, prefix, contents).rename(folder)
    finally:
        _remove_staging(folder.parent, prefix)


def _replace(folder: Path, core: Mapping[str, bytes], extras: Mapping[str, bytes]) -> None:
    """Write all to one side, then only rename. The manifest's rename switches the model."""
    old_extras = _extras_of(folder, extras)
    try:
        staging = _stage(folder, "", {**core, **extras})
        # The old report goes before the switch and the new one comes after it, so that a report
        # never stands beside a model that it does not describe.
        for path in old_extras:
            path.unlink(missing_ok=True)
        for name in (*core, *extras):
            (staging / name).replace(folder / name)
    finally:
        _remove_staging(folder, "")
    in_use = (read_manifest(folder) or {}).get("weights")
    for path in folder.iterdir():
        if WEIGHTS.fullmatch(path.name) and path.name != in_use:
            path.unlink(missing_ok=True)


def _extras_of(folder: Path, new_names: Iterable[str]) -> list[Path]:
    """The files, such as a report, that came with the old model. Any other file is the user's."""
    listed = (read_manifest(folder) or {}).get("files")
    names = listed if isinstance(listed, list) else list(new_names)
    for name in new_names:
        if name not in names and (folder / name).exists():
            raise InputError(f"Saving would replace {folder / name}, which is yours. Move it away.")
    return [path for path in folder.iterdir() if path.name in names]


def _stage(parent: Path, prefix: str, contents: Mapping[str, bytes]) -> Path:
    staging = parent / f"{prefix}.saving-{secrets.token_hex(8)}"
    staging.mkdir()
    for name, content in contents.items():
        (staging / name).write_bytes(content)
        flush(staging / name)
    return staging


def _remove_staging(parent: Path, prefix: str) -> None:
    """Remove what this save, and any that was killed before it, left behind."""
    for path in parent.iterdir():
        if path.name.startswith(prefix) and _STAGING.fullmatch(path.name, len(prefix)):
            shutil.rmtree(path, ignore_errors=True)
