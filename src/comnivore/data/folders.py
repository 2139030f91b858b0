"""A folder as rows: of images, of texts, or of one table in several Parquet files."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import replace
from pathlib import Path

import pandas as pd

from comnivore import limits
from comnivore.data.columns import find_column
from comnivore.data.folder_names import Layout, class_columns, one_split, unwrapped, without_masks
from comnivore.data.formats import PARQUET
from comnivore.data.listings import LISTINGS, as_listing
from comnivore.data.opening import find_encoding, open_text
from comnivore.data.source import Source
from comnivore.data.tables import table_blocks
from comnivore.data.wording import quoted
from comnivore.errors import InputError

HEIC, DICOM = (".heic", ".heif"), (".dcm", ".dicom")
SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif", ".tiff", ".bmp", ".gif"),
    *(".avif", ".jp2", ".ppm", ".pgm", ".pbm", *HEIC, *DICOM),
)
_NOT_DATA = ("__MACOSX", "__pycache__", "@eaDir", "Thumbs.db", "desktop.ini", "_SUCCESS")


def read_folder(
    folder: Path, split: str, in_blocks: bool = False, ids: Sequence[str] = ()
) -> Iterator[Source]:
    """Its images or texts in order of path, with any classes; or its Parquet files as one table."""
    files, notes = list(_files(folder, frozenset())), list[str]()
    kind, data = _data_files(folder, files)
    layout = {path: path.relative_to(folder).parts[:-1] for path in data}
    if kind == "table":
        parts = _table_parts(folder, layout, split, notes)
        notes += _passed_over(folder, files, set(data), "Parquet file")
        for block in table_blocks(folder, in_blocks=in_blocks, parts=parts):
            yield replace(block, notes=notes.copy())
            notes.clear()
        return
    layout = without_masks(layout, notes) if kind == "image" else layout
    chosen = unwrapped(one_split(folder, unwrapped(layout), split, notes))
    listings = _listings(files, chosen, ids) if kind == "image" else {}
    if kind == "text" and any(chosen.values()):  # Such as a README beside the classes.
        data = [path for path in data if chosen.get(path, True)]
        chosen = {path: names for path, names in chosen.items() if names}
    notes += _passed_over(folder, files, {*data, *listings}, kind)
    if kind == "text":
        texts = [_read_text(path) for path in chosen]
        yield Source(class_columns(chosen, notes), {kind: texts}, notes=notes, files=list(chosen))
    elif listings:
        yield _listed(listings, chosen, layout, notes)
    else:
        yield Source(class_columns(chosen, notes), {kind: list(chosen)}, notes=notes)


def _data_files(folder: Path, files: Sequence[Path]) -> tuple[str, list[Path]]:
    """Images may each have a text file beside them, and texts may have a stray picture."""
    endings = {"image": SUFFIXES, "text": (".txt",), "table": PARQUET}
    found = {k: [f for f in files if f.name.lower().endswith(e)] for k, e in endings.items()}
    if found["image"] and 2 * len(found["image"]) >= len(found["text"]):
        return "image", found["image"]
    for kind in ("table", "text"):
        if found[kind]:
            return kind, found[kind]
    has = f", only {_by_ending(files)}" if files else ""
    raise InputError(
        f"{folder} has no images, .txt files or Parquet files{has}. "
        "For a table or an .npz, name the file itself."
    )


def _passed_over(folder: Path, files: Sequence[Path], data: Set[Path], kind: str) -> list[str]:
    if not (others := [path for path in files if path not in data]):
        return []
    example = others[0].relative_to(folder)
    notes = [f"Passed over what is no {kind}: {_by_ending(others)}, such as {quoted([example])}."]
    if unused := sorted({path.parent for path in others} - _folders_above(data) - {folder}):
        notes.append(
            f"No {kind} was read in {quoted(each.relative_to(folder) for each in unused)}."
        )
    return notes


def _folders_above(files: Iterable[Path]) -> set[Path]:
    parents = {path.parent for path in files}
    return parents.union(*(parent.parents for parent in parents))


def _by_ending(files: Sequence[Path]) -> str:
    counts = Counter(path.suffix.lower() or "with no ending" for path in files)
    return ", ".join(f"{count:,} {ending}" for ending, count in counts.most_common(5))


def _read_text(path: Path) -> str:
    try:
        with open_text(path, find_encoding(path, [])) as file:
            return file.read(limits.TEXT_LENGTH + 1).strip()
    except UnicodeError:
        raise InputError(f"{path} is in an unknown encoding. Save it as UTF-8.") from None


def _table_parts(folder: Path, layout: Layout, split: str, notes: list[str]) -> list[Path]:
    """A split is a folder or, as in `train-00000-of-00001.parquet`, the start of a name."""
    layout = {path: (*names, re.split(r"[-.]", path.name)[0]) for path, names in layout.items()}
    return list(one_split(folder, unwrapped(layout), split, notes))


def _listings(files: Sequence[Path], images: Layout, ids: Sequence[str]) -> dict[Path, Source]:
    """The tables that lie beside or above these images, and list images."""
    above = _folders_above(images)
    tables = [path for path in files if path.name in LISTINGS and path.parent in above]
    listings = {}
    for path in tables:
        try:
            (source,) = table_blocks(path)
        except InputError:
            if len(set(images.values())) > 1:  # It may be anything, and the folders are classes.
                continue
            raise
        if (listed := as_listing(path, source, named=ids)) is not source:
            listings[path] = listed
    return listings


def _listed(
    listings: dict[Path, Source], chosen: Layout, every: Layout, notes: list[str]
) -> Source:
    """The listed images, less those of other splits. Folders are the classes if no column is."""
    tables = [
        source.columns.assign(
            image=[path.parent / str(name).replace("\\", "/") for name in source.columns["image"]]
        )
        for path, source in listings.items()
    ]
    table = pd.concat(tables, ignore_index=True)
    table = table[[path in chosen or path not in every for path in table["image"]]]
    images, table = list(table["image"]), table.drop(columns="image").reset_index(drop=True)
    notes.append(f"Read the images that {next(iter(listings)).name} lists.")
    if unlisted := len(chosen.keys() - set(images)):
        notes.append(f"Passed over {unlisted:,} that it does not list.")
    if not find_column(table, "label") and len(set(chosen.values())) > 1:
        folders = class_columns(
            {row: chosen.get(path, ()) for row, path in enumerate(images)}, notes
        )
        table = folders.assign(**table)
    return Source(table, {"image": images}, notes=notes, marks=next(iter(listings.values())).marks)


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name in _NOT_DATA


def _files(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    """Links are followed, except round in a circle. A folder that cannot be listed is an error."""
    if (real := folder.resolve()) in above:
        return
    with os.scandir(folder) as scan:
        entries = sorted(scan, key=lambda entry: entry.name)
    for entry in entries:
        if is_hidden(entry.name):
            continue
        if entry.is_dir():
            yield from _files(Path(entry), above | {real})
        else:
            yield Path(entry)
