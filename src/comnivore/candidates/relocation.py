"""Pointing a saved model at the folders that its local encoders have moved to."""

import dataclasses
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from comnivore.candidates.hub import find_checkpoint
from comnivore.storage.parts import PARTS


def relocate(part: Any, folders: Iterable[str | Path]) -> Any:
    """The part, reading each local encoder from whichever of `folders` holds the same files."""
    checkpoints = [find_checkpoint(Path(folder).expanduser().absolute()) for folder in folders]
    return _renamed(part, {found.revision: found.name for found in checkpoints})


def _renamed(value: Any, names: Mapping[str, str]) -> Any:
    if isinstance(value, tuple):
        return tuple(_renamed(item, names) for item in value)
    if not names or type(value) not in PARTS.values():
        return value
    if (revision := getattr(value, "revision", "")) in names:
        return dataclasses.replace(value, name=names[revision])
    fields = (field.name for field in dataclasses.fields(value) if field.init)
    return dataclasses.replace(value, **{f: _renamed(getattr(value, f), names) for f in fields})
