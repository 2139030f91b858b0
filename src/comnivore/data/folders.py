"""Images in folders, where the folders' names give the split, the domain and the class."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from comnivore.data.source import Source
from comnivore.data.wording import quoted
from comnivore.errors import InputError

# HEIC cannot be decoded. It is listed so that such photos are reported, not passed over.
SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif", ".tiff", ".bmp", ".gif"),
    *(".avif", ".jp2", ".ppm", ".pgm", ".pbm", ".heic", ".heif"),
)
_NOT_DATA = ("__MACOSX", "__pycache__", "@eaDir")
_SPLIT = re.compile(
    r"(?:[a-z0-9]+[-_ ])?(?:(?P<train>train(?:ing)?)|(?P<val>val|valid|validation|dev)"
    r"|(?P<test>test(?:ing)?))(?:[-_ ]?(?:set|data|images))?",
    re.IGNORECASE,
)

Layout = dict[Path, tuple[str, ...]]
"""Each image, with the names of the folders that lead to it."""


def read_folder(folder: Path, split: str) -> Source:
    """The images in order of path, with a `label` column where they lie in class folders."""
    layout = {path: path.relative_to(folder).parts[:-1] for path in _images(folder, frozenset())}
    if not layout:
        raise InputError(f"{folder} has no images. For a table or an .npz, name the file itself.")
    notes: list[str] = []
    layout = _unwrapped(_one_split(folder, _unwrapped(layout), split, notes))
    return Source(_columns(layout, notes), {"image": list(layout)}, notes=notes)


def _images(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    """Links are followed, except round in a circle. A folder that cannot be listed is an error."""
    if (real := folder.resolve()) in above:
        return
    with os.scandir(folder) as scan:
        entries = sorted(scan, key=lambda entry: entry.name)
    for entry in entries:
        if entry.name.startswith(".") or entry.name in _NOT_DATA:
            continue
        if entry.is_dir():
            yield from _images(Path(entry), above | {real})
        elif entry.name.lower().endswith(SUFFIXES):
            yield Path(entry)


def _unwrapped(layout: Layout) -> Layout:
    """Without the lone folders that unzipping puts around the real ones."""
    while min(map(len, layout.values())) > 1 and len({names[0] for names in layout.values()}) == 1:
        layout = _without_level(layout, 0)
    return layout


def _without_level(layout: Layout, level: int) -> Layout:
    return {path: names[:level] + names[level + 1 :] for path, names in layout.items()}


def _one_split(folder: Path, layout: Layout, split: str, notes: list[str]) -> Layout:
    for level in (0, 1):
        splits = _splits(layout, level)
        if not splits:
            continue
        if split not in splits and len(splits) > 1:
            raise InputError(
                f"{folder} has the splits {quoted(splits.values())}, but none for {split!r}. "
                "Name the folder to use."
            )
        name = splits.get(split) or next(iter(splits.values()))
        chosen = {path: names for path, names in layout.items() if names[level:][:1] == (name,)}
        if len(chosen) < len(layout):
            notes.append(f"Read the split {name!r}: {len(chosen):,} of {len(layout):,} images.")
        return _without_level(chosen, level)
    return layout


def _splits(layout: Layout, level: int) -> dict[str, str]:
    """Each split's folder at this level. Beside "car" and "bus", "train" is a class."""
    below = {names[level:] for names in layout.values() if len(names) > level}
    folders = sorted({names[0] for names in below})
    matches = [match for name in folders if (match := _SPLIT.fullmatch(name))]
    splits = {str(match.lastgroup): match.string for match in matches}
    nested = {names[0] for names in below if len(names) > 1}
    only_splits = len(splits) == len(folders) > 1
    has_classes = splits.get("train") in nested and (len(splits) > 1 or len(nested) == 1)
    return splits if only_splits or has_classes else {}


def _columns(layout: Layout, notes: list[str]) -> pd.DataFrame:
    """Lower folders that recur under several upper ones are classes, and the upper are domains."""
    levels = pd.DataFrame([(*names, None, None)[:2] for names in layout.values()], dtype="category")
    upper, lower = levels[0], levels[1]
    if upper.isna().all():
        return pd.DataFrame(index=levels.index)
    if lower.isna().all():
        return pd.DataFrame({"label": upper})
    recurs = levels.dropna().drop_duplicates()[1].value_counts() > 1
    if len(recurs) > 1 and recurs.mean() >= 0.5 and lower.notna().mean() > 0.5:
        notes.append(
            f"The classes are the lower folders ({quoted(lower.cat.categories, 3)}), and the "
            f"upper ones ({quoted(upper.cat.categories, 3)}) are the column 'domain'."
        )
        return pd.DataFrame({"label": lower, "domain": upper})
    return pd.DataFrame({"label": upper, "subfolder": lower})
