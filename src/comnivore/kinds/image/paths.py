"""From the names in a table to image files, which may lack their folder or their ending."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from pathlib import Path, PureWindowsPath

from comnivore.data.folders import SUFFIXES, is_hidden
from comnivore.data.wording import quoted
from comnivore.errors import InputError

_DEEPEST = 2


class ImageFinder:
    """Looks for a set of names in `folder` or, if none of them is there, a little below it."""

    def __init__(self, folder: Path | None, names: Iterable[str]) -> None:
        self._folder, self._by_stem = folder, cache(_images_by_stem)
        self._looks_below = not any(map(self._as_named, names))

    def find(self, name: str, row: int) -> Path:
        """The one file of that name; failing any, where it should have been."""
        if len(matches := self.matches(name)) > 1:
            shared = os.path.commonpath(matches)
            choices = quoted((path.relative_to(shared) for path in matches), 3)
            raise InputError(
                f"Row {row:,} could mean any of {choices}. "
                "Give its whole path, or name its folder with --images."
            )
        return matches[0] if matches else _path(name, self._folder)

    def matches(self, name: str) -> list[Path]:
        if (found := self._as_named(name)) or not (self._folder and self._looks_below):
            return found
        written = PureWindowsPath(unicodedata.normalize("NFC", name))
        if written.anchor:  # Of another machine, as in an export from Label Studio.
            endings = (written.parts[start:] for start in range(1, len(written.parts)))
            paths = (self._folder.joinpath(*ending) for ending in endings)
            return next(([path] for path in paths if os.path.isfile(path)), [])  # noqa: PTH113
        above = written.parent.parts
        paths_below = self._below.get(written.name, [])
        return [path for path in paths_below if path.parts[-1 - len(above) : -1] == above]

    def _as_named(self, name: str) -> list[Path]:
        path = _path(name, self._folder)
        if os.path.isfile(path):  # noqa: PTH113 (no error on a name that is too long)
            return [path]
        return self._by_stem(path.parent).get(path.name, []) if self._folder else []

    @cached_property
    def _below(self) -> dict[str, list[Path]]:
        """By name, with and without the ending."""
        found = defaultdict(list)
        for path in _images(self._folder or Path(), _DEEPEST):
            for name in (path.name, path.stem):
                found[unicodedata.normalize("NFC", name)].append(path)
        return found


def _path(text: str, folder: Path | None) -> Path:
    """Windows' backslashes and macOS's split accents are forgiven."""
    slashed = os.path.expanduser(text.replace("\\", "/"))  # noqa: PTH111 (no error on "~a.jpg")
    spellings = [slashed, text, *(unicodedata.normalize(form, slashed) for form in ("NFC", "NFD"))]
    paths = [Path(folder or "", spelling) for spelling in dict.fromkeys(spellings)]
    return paths[0] if len(paths) == 1 else next(filter(os.path.exists, paths), paths[0])


def _images_by_stem(folder: Path) -> dict[str, list[Path]]:
    found = defaultdict(list)
    for path in _images(folder, 0):
        found[path.stem].append(path)
    return found


def _images(folder: Path, depth: int) -> Iterator[Path]:
    if not os.path.isdir(folder):  # noqa: PTH112 (as above)
        return
    _, folders, files = next(os.walk(folder), ("", [], []))
    names = sorted(name for name in files if name.lower().endswith(SUFFIXES))
    yield from (folder / name for name in names if not is_hidden(name))
    for name in sorted(folders) if depth else ():
        if not is_hidden(name):
            yield from _images(folder / name, depth - 1)
