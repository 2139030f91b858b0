"""DATA, whichever form it has: class folders, a table, an .npz or a WILDS download."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from comnivore.data.columns import find_column, name_key, require_columns
from comnivore.data.folders import SUFFIXES, read_folder
from comnivore.data.npz import read_npz
from comnivore.data.source import Source
from comnivore.data.tables import read_columns
from comnivore.data.wilds import read_wilds
from comnivore.errors import InputError


@dataclass(frozen=True)
class Dataset:
    """The rows of DATA, in its own order."""

    X: Any
    """The columns that may be inputs: a frame, or a mapping where some are not a table's."""
    folder: Path | None
    """Where the paths in a table lie."""
    labels: pd.Series | None
    """As they were typed, and missing where a row has none."""
    columns: pd.DataFrame
    """The columns that were asked for, under the names that they were asked for by."""
    notes: tuple[str, ...] = ()
    """Plain sentences on what the reader chose or left out."""


def read_dataset(
    path: str | Path,
    *,
    label: str | None = None,
    need_label: bool = True,
    columns: Sequence[str] = (),
    optional: Sequence[str] = (),
    ignore: Sequence[str] = (),
    split: Literal["train", "val", "test"] = "train",
    inputs: Sequence[str] = (),
    as_text: Sequence[str] = (),
) -> Dataset:
    """Read `path`; `split` matters only where it holds several. `optional` columns may be absent.

    The label, `columns` and `ignore` are no inputs, bar the `columns` that are among `inputs`.
    Those `as_text` stay text even if this file's cells look like numbers.
    """
    path = Path(path).expanduser()
    named = [label or "label", *columns, *optional]
    try:
        source = _source(path, split, named, inputs, as_text)
    except OSError as error:
        raise InputError(f"{error.filename or path} cannot be read: {error.strerror}.") from None
    table = source.columns
    found = _label_column(path, source, label, need_label)
    absent = [name for name in optional if find_column(table.columns, name) is None]
    columns = [*columns, *(name for name in optional if name not in absent)]
    asked = require_columns(table.columns, columns)
    notes = [*source.notes, *(f"{path} has no column {name!r}." for name in absent)]
    wanted = set(map(name_key, inputs))
    barred = [*filter(None, [found]), *require_columns(table, ignore)]
    if clash := [name for name in barred if name_key(name) in wanted]:
        raise InputError(
            f"The column {clash[0]!r} is an input, so it cannot be the label or ignored."
        )
    rest = table.drop(columns=[*barred, *(c for c in asked if name_key(c) not in wanted)])
    return Dataset(
        X={**rest, **source.parts} if source.parts else rest,
        folder=None if source.parts else path.parent,
        labels=None if found is None else table[found],
        columns=pd.DataFrame(
            {name: table[column] for name, column in zip(columns, asked, strict=True)},
            index=table.index,
        ),
        notes=tuple(dict.fromkeys(notes)),
    )


def _source(
    path: Path, split: str, named: Sequence[str], inputs: Sequence[str], as_text: Sequence[str]
) -> Source:
    if not path.exists():
        raise InputError(f"There is no file or folder at {path}.")
    if wilds := read_wilds(path, split):
        return wilds
    if path.is_dir():
        return read_folder(path, split)
    if path.suffix.lower() == ".npz":
        return read_npz(path, [*named, *inputs])
    if path.suffix.lower() in SUFFIXES:
        return Source(pd.DataFrame(index=range(1)), {"image": [path]})
    table, notes = read_columns(path, as_text=[*named, *as_text])
    return Source(table, notes=notes)


def _label_column(path: Path, source: Source, label: str | None, needed: bool) -> str | None:
    """Class folders and `y` are the label by any name, unless there is more to choose from."""
    names = source.columns.columns
    if label and (found := find_column(names, label)):
        return found
    only_choice = bool(source.parts) and (len(names) == 1 or label in ("label", "y"))
    if (label is None or only_choice) and (found := find_column(names, source.label)):
        return found
    if not needed:
        return None
    if names.empty and path.suffix.lower() != ".npz":
        raise InputError(
            f"{path} has no labels. Put each class's images in a folder of its own, "
            "or name a table with the columns 'image' and 'label'."
        )
    try:
        return require_columns(names, [label or source.label])[0]
    except InputError as error:
        raise InputError(f"{error} Name the label with --label." if not label else error) from None
