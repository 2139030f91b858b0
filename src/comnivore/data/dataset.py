"""DATA, whichever form it has: class folders, a table, an .npz or a WILDS download."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from comnivore.data.columns import find_column, name_key, require_columns
from comnivore.data.folders import SUFFIXES, read_folder
from comnivore.data.listings import as_listing
from comnivore.data.notation import as_written, learn_notation
from comnivore.data.npz import read_npz
from comnivore.data.source import Source
from comnivore.data.tables import table_blocks
from comnivore.data.wilds import read_wilds
from comnivore.errors import InputError


@dataclass(frozen=True)
class Dataset:
    """Rows of DATA, in its own order."""

    X: Any
    """The columns that may be inputs: a frame, or a mapping where some are not a table's."""
    source: Source
    labels: pd.Series | None
    """As they were typed, and missing where a row has none."""
    columns: pd.DataFrame
    """The columns that were asked for, under the names that they were asked for by."""
    notes: tuple[str, ...] = ()
    """Plain sentences on what the reader chose or left out."""


@dataclass(frozen=True, kw_only=True)
class Request:
    """What to read of DATA. The label, `columns` and `ignore` are no inputs, bar `inputs`."""

    label: str | None = None
    need_label: bool = True
    columns: Sequence[str] = ()
    optional: Sequence[str] = ()
    """Like `columns`, but they may be absent."""
    ignore: Sequence[str] = ()
    inputs: Sequence[str] = ()
    split: Literal["train", "val", "test"] = "train"
    """It matters only where DATA holds several."""
    ids: Sequence[str] = ()
    """Like `columns`, but never refused or respelled."""
    in_blocks: bool = False
    """Whether a large table may come a block at a time."""


def read_blocks(path: str | Path, request: Request) -> Iterator[Dataset]:
    """One data set, unless the request is for blocks."""
    path = Path(path).expanduser()
    try:
        for source in _sources(path, request):
            yield _pick(path, source, request)
    except OSError as error:
        raise InputError(f"{error.filename or path} cannot be read: {error.strerror}.") from None


def read_columns(path: Path, as_text: Sequence[str]) -> tuple[pd.DataFrame, list[str]]:
    """The table with its numbers and dates, and notes on what was left out.

    A column that is not plainly numbers or dates stays text, unchecked: it may never be used.
    """
    names = [*as_text, "text"]
    (source,) = read_folder(path, "train") if path.is_dir() else table_blocks(path, names)
    if source.parts:
        raise InputError(f"{path} is a folder of {next(iter(source.parts))}s, not a table.")
    table, keys = source.columns, set(map(name_key, as_text))
    texts = {c: as_written(table[c], source.marks) for c in table if name_key(c) in keys}
    typed, _ = learn_notation(table.drop(columns=list(texts)), source.marks)
    return pd.DataFrame({**typed, **texts})[table.columns], source.notes


def _pick(path: Path, source: Source, request: Request) -> Dataset:
    table = source.columns
    found = _label_column(path, source, request.label, request.need_label)
    absent = [name for name in request.optional if find_column(table.columns, name) is None]
    columns = [*request.columns, *(name for name in request.optional if name not in absent)]
    asked = require_columns(table.columns, columns)
    notes = [*source.notes, *(f"{path} has no column {name!r}." for name in absent)]
    wanted = set(map(name_key, request.inputs))
    barred = [*filter(None, [found]), *require_columns(table, request.ignore)]
    if clash := [name for name in barred if name_key(name) in wanted]:
        raise InputError(
            f"The column {clash[0]!r} is an input, so it cannot be the label or ignored."
        )
    ids = dict(zip(request.ids, require_columns(table, request.ids), strict=True))
    apart = [name for name in (*asked, *ids.values()) if name_key(name) not in wanted]
    rest = table.drop(columns=[*barred, *apart])
    written = {n: as_written(table[c], source.marks) for n, c in zip(columns, asked, strict=True)}
    return Dataset(
        X={**rest, **source.parts} if source.parts else rest,
        source=source,
        labels=as_written(table[found], source.marks) if found else None,
        columns=pd.DataFrame(written | {n: table[c] for n, c in ids.items()}, index=table.index),
        notes=tuple(dict.fromkeys(notes)),
    )


def _sources(path: Path, request: Request) -> Iterable[Source]:
    named = [request.label or "label", *request.columns, *request.optional, *request.inputs]
    named += request.ids
    if not path.exists():
        raise InputError(f"There is no file or folder at {path}.")
    if wilds := read_wilds(path, request.split):
        return [wilds]
    if path.is_dir():
        return read_folder(path, request.split, request.in_blocks, request.ids)
    if path.suffix.lower() == ".npz":
        return [read_npz(path, named)]
    if path.suffix.lower() in SUFFIXES:
        return [Source(pd.DataFrame(index=range(1)), {"image": [path]})]
    blocks = table_blocks(path, [*named, "text", "image"], request.in_blocks)
    return (as_listing(path, block, request.inputs, named) for block in blocks)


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
            f"{path} has no labels. Put each class's files in a folder of its own, "
            "or name a table with the columns 'image' and 'label'."
        )
    try:
        return require_columns(names, [label or source.label])[0]
    except InputError as error:
        raise InputError(f"{error} Name the label with --label." if not label else error) from None
