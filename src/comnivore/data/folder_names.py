"""What the folders' names say of a file: its split, its domain, its class, or that it is a mask."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from comnivore.data.columns import name_key
from comnivore.data.wording import quoted
from comnivore.errors import InputError

_IMAGES = {"images", "image", "imgs", "img"}
_MASKS = {"masks", "mask", "labels", "annotations", "segmentations", "ground truth", "gt"}
_NO_LABEL = {"unsup", "unlabeled", "unlabelled"}
_SPLIT = re.compile(
    r"(?:[a-z0-9]+[-_ ])?(?:(?P<train>train(?:ing)?)|(?P<val>val|valid|validation|dev)"
    r"|(?P<test>test(?:ing)?))(?:[-_ ]?(?:set|data|images))?",
    re.IGNORECASE,
)

Layout = dict[Path, tuple[str, ...]]
"""Each file, with the names of the folders that lead to it."""


def without_masks(layout: Layout, notes: list[str]) -> Layout:
    """Those in a folder such as `masks` beside `images`, or named NAME_mask beside NAME."""
    levels = {names[: at + 1] for names in set(layout.values()) for at in range(len(names))}
    pairs = {each[:-1] for each in levels if name_key(each[-1]) in _IMAGES}
    pairs &= {each[:-1] for each in levels if name_key(each[-1]) in _MASKS}
    stems = {(names, path.stem) for path, names in layout.items()}
    kept = {}
    for path, names in layout.items():
        paired = {at: name_key(name) for at, name in enumerate(names) if names[:at] in pairs}
        stem, is_marked, _ = path.stem.partition("_mask")
        if _MASKS.isdisjoint(paired.values()) and not (is_marked and (names, stem) in stems):
            kept[path] = tuple(n for at, n in enumerate(names) if paired.get(at) not in _IMAGES)
    if masks := [path for path in layout if path not in kept]:
        notes.append(f"Left out {len(masks):,} masks of the images, such as {masks[0]}.")
    return kept


def unwrapped(layout: Layout) -> Layout:
    """Without the lone folders that unzipping puts around the real ones."""
    while min(map(len, layout.values())) > 1 and len({names[0] for names in layout.values()}) == 1:
        layout = _without_level(layout, 0)
    return layout


def _without_level(layout: Layout, level: int) -> Layout:
    return {path: names[:level] + names[level + 1 :] for path, names in layout.items()}


def one_split(folder: Path, layout: Layout, split: str, notes: list[str]) -> Layout:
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
            notes.append(f"Read the split {name!r}: {len(chosen):,} of {len(layout):,} files.")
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


def class_columns(layout: Mapping[Any, tuple[str, ...]], notes: list[str]) -> pd.DataFrame:
    """Lower folders that recur under several upper ones are classes, and the upper are domains."""
    levels = pd.DataFrame([(*names, None, None)[:2] for names in layout.values()], dtype="category")
    upper, lower = (
        level.cat.remove_categories([c for c in level.cat.categories if c.lower() in _NO_LABEL])
        for _, level in levels.items()
    )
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
