"""Training rows made ready to show: small pictures, and passages with their phrases marked."""

import base64
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from PIL import Image

from comnivore.data.rows import Part
from comnivore.errors import InputError
from comnivore.features.candidate_sets import CandidateSet

_SIDE = 200
_TINY_SIDE = 64
_PASSAGE, _LEAD_IN = 200, 70


@dataclass(frozen=True)
class Thumbnail:
    """A picture that the page holds within itself."""

    url: str
    tiny: bool
    """So small that its pixels should stay sharp when it is enlarged."""


class Examples:
    """The sampled pictures and texts. An image that has gone since the fit is simply not shown."""

    def __init__(self, parts: Sequence[Part], sets: Sequence[CandidateSet]) -> None:
        """Each part's cells are a mapping from the rows that are shown."""
        self.pictured = next((part for part in parts if part.kind.shown_as == "picture"), None)
        self.texts = [part for part in parts if part.kind.shown_as == "passage"]
        self._sets = [s for s in sets if self.pictured and s.parts == (self.pictured.name,)]
        self.views = cache(self._draw_views)

    def file(self, row: int) -> str:
        """The name of the row's file, if it has one."""
        source = self.pictured and self.pictured.cells.get(row)
        return source.name if isinstance(source, Path) else ""

    def name(self, row: int) -> str:
        """What to call the row's image."""
        return self.file(row) or "a training image"

    def thumbnail(self, row: int) -> Thumbnail | None:
        """The row's image."""
        assert self.pictured is not None
        try:
            return _thumbnail(self.pictured.kind.show(self.pictured.cells[row]))
        except InputError:
            return None

    def passage(self, part: Part, row: int, phrases: Sequence[str] = ()) -> list[tuple[str, bool]]:
        """The text around the first of `phrases`, in pieces, each with whether it is one."""
        text = " ".join(part.kind.show(part.cells[row]).split())
        pattern = _any_of(phrases)
        first = pattern.search(text)
        start = max(first.start() - _LEAD_IN, 0) if first else 0
        if first and start:
            start = text.find(" ", start, first.start()) + 1 or start
        end = max(start + _PASSAGE, first.end() if first else 0)
        shown = "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
        return [(piece, bool(i % 2)) for i, piece in enumerate(pattern.split(shown)) if piece]

    def _draw_views(self, row: int) -> dict[str, Thumbnail]:
        """The row's image as it is, and under each view that changes it."""
        assert self.pictured is not None
        try:
            pictures = self.pictured.kind.show_views(self.pictured.cells[row], self._sets)
        except InputError:
            return {}
        return {name: _thumbnail(view) for name, view in pictures.items() if len(pictures) > 1}


def _thumbnail(image: Image.Image) -> Thumbnail:
    small = image.convert("RGB")
    small.thumbnail((_SIDE, _SIDE))
    tiny = max(small.size) <= _TINY_SIDE
    file = io.BytesIO()
    small.save(file, "WEBP", lossless=tiny, quality=75, method=1)
    return Thumbnail("data:image/webp;base64," + base64.b64encode(file.getvalue()).decode(), tiny)


def _any_of(phrases: Sequence[str]) -> re.Pattern[str]:
    """Matches a whole phrase in any case, whatever punctuation stands between its words."""
    longest_first = sorted(filter(str.strip, phrases), key=len, reverse=True)
    choices = [r"\W+".join(map(re.escape, phrase.split())) for phrase in longest_first]
    return re.compile(rf"(?<!\w)({'|'.join(choices) or '(?!)'})(?!\w)", re.IGNORECASE)
