"""DATA, whichever form it has: class folders, a table, an .npz or a WILDS download."""

import os
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pandas as pd

from comnivore.data.columns import find_column, require_columns
from comnivore.data.folders import read_folder
from comnivore.data.images import SUFFIXES
from comnivore.data.inputs import Inputs, Kind
from comnivore.data.kinds import as_inputs, content_column
from comnivore.data.npz import read_npz
from comnivore.data.source import Source
from comnivore.data.tables import read_columns
from comnivore.data.wilds import read_wilds
from comnivore.errors import InputError


@dataclass(frozen=True)
class Dataset:
    """The rows of DATA, in its own order."""

    inputs: Inputs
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
    kind: Kind | None = None,
    categories: Sequence[str] = (),
) -> Dataset:
    """Read `path`; `split` matters only where it holds several. `optional` columns may be absent.

    A table's features are all but the label, `columns` and `ignore`. To read rows for a fitted
    model, give its `kind`, so that `columns` stay among the features, and its categorical
    features as `categories`, so that they stay text even if this file's cells look like numbers.
    """
    path = Path(path).expanduser()
    named = [label or "label", *columns, *optional]
    try:
        source = _source(path, split, named, categories)
    except OSError as error:
        raise InputError(f"{error.filename or path} cannot be read: {error.strerror}.") from None
    table = source.columns
    found = _label_column(path, source, label, need_label)
    absent = [name for name in optional if find_column(table.columns, name) is None]
    columns = [*columns, *(name for name in optional if name not in absent)]
    asked = require_columns(table.columns, columns)
    notes = [*source.notes, *(f"{path} has no column {name!r}." for name in absent)]
    inputs = source.inputs
    if inputs is None:
        left_out = [found, *require_columns(table.columns, ignore), *([] if kind else asked)]
        inputs = _table_inputs(table.drop(columns=list(set(left_out) - {None})), path.parent, kind)
    return Dataset(
        inputs=as_inputs(inputs, kind),
        labels=None if found is None else table[found],
        columns=pd.DataFrame(
            {name: table[column] for name, column in zip(columns, asked, strict=True)},
            index=table.index,
        ),
        notes=tuple(dict.fromkeys(notes)),
    )


def _source(path: Path, split: str, named: Sequence[str], categories: Sequence[str]) -> Source:
    if not path.exists():
        raise InputError(f"There is no file or folder at {path}.")
    if wilds := read_wilds(path, split):
        return wilds
    if path.is_dir():
        return read_folder(path, split)
    if path.suffix.lower() == ".npz":
        return read_npz(path, named)
    if path.suffix.lower() in SUFFIXES:
        return Source(Inputs("images", [path]), pd.DataFrame(index=range(1)))
    table, notes = read_columns(path, as_text=[*named, *categories, "image", "text"])
    return Source(None, table, notes=notes)


def _label_column(path: Path, source: Source, label: str | None, needed: bool) -> str | None:
    """Class folders and `y` are the label by any name, unless there is more to choose from."""
    names = source.columns.columns
    if label and (found := find_column(names, label)):
        return found
    only_choice = source.inputs is not None and (len(names) == 1 or label in ("label", "y"))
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


def _table_inputs(table: pd.DataFrame, folder: Path, kind: Kind | None) -> Inputs:
    content = content_column(table.columns)
    if kind in (None, "images") and content and content[0] == "images":
        cells = table[content[1]].tolist()
        paths = [_image_path(cell, folder) if isinstance(cell, str) else None for cell in cells]
        return as_inputs(paths, "images")
    return as_inputs(table, kind)


def _image_path(text: str, folder: Path) -> Path:
    """Relative to the table. Windows' backslashes and macOS's split accents are forgiven."""
    slashed = os.path.expanduser(text.replace("\\", "/"))  # noqa: PTH111 (no error on "~a.jpg")
    spellings = [slashed, text, *(unicodedata.normalize(form, slashed) for form in ("NFC", "NFD"))]
    paths = [folder / spelling for spelling in dict.fromkeys(spellings)]
    return paths[0] if len(paths) == 1 else next(filter(os.path.exists, paths), paths[0])
