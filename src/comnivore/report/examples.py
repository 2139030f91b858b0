"""Training rows made ready to show: small pictures, and passages with their phrases marked."""

import base64
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image

from comnivore.candidates.featurizer import Featurizer
from comnivore.data.images import open_image
from comnivore.errors import InputError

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
    """The sampled images or texts. An image that has gone since the fit is simply not shown."""

    def __init__(self, rows: Mapping[int, Any], featurizer: Featurizer) -> None:
        self._rows = rows
        self._featurizer = featurizer
        self._views: dict[int, dict[str, Thumbnail]] = {}

    def file(self, row: int) -> str:
        """The name of the row's file, if it has one."""
        source = self._rows.get(row)
        return source.name if isinstance(source, Path) else ""

    def name(self, row: int) -> str:
        """What to call the row's image."""
        return self.file(row) or "a training image"

    def thumbnail(self, row: int) -> Thumbnail | None:
        """The row's image."""
        try:
            return _thumbnail(open_image(self._rows[row], at_least=_SIDE))
        except InputError:
            return None

    def views(self, row: int) -> dict[str, Thumbnail]:
        """The row's image as it is, and under each view that changes it."""
        if row not in self._views:
            self._views[row] = self._draw_views(row)
        return self._views[row]

    def passage(self, row: int, phrases: Sequence[str] = ()) -> list[tuple[str, bool]]:
        """The text around the first of `phrases`, in pieces, each with whether it is one."""
        text = " ".join(self._rows[row].split())
        pattern = _any_of(phrases)
        first = pattern.search(text)
        start = max(first.start() - _LEAD_IN, 0) if first else 0
        if first and start:
            start = text.find(" ", start, first.start()) + 1 or start
        end = max(start + _PASSAGE, first.end() if first else 0)
        shown = "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
        return [(piece, bool(i % 2)) for i, piece in enumerate(pattern.split(shown)) if piece]

    def _draw_views(self, row: int) -> dict[str, Thumbnail]:
        draw = getattr(self._featurizer, "pictures", None)
        try:
            pictures = draw(self._rows[row]) if draw else {}
            if pictures and "original" not in pictures:
                pictures = {"original": open_image(self._rows[row], at_least=_SIDE), **pictures}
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
