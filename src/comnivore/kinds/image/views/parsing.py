"""Views as users write them: "subject+crop:top", a function, or a sequence of those."""

import math
import re
from collections.abc import Callable
from typing import Any

from comnivore.errors import InputError
from comnivore.kinds.image.masks.source import MaskSource
from comnivore.kinds.image.picture import Box
from comnivore.kinds.image.views.plain import (
    BlackAndWhite,
    Blur,
    Cover,
    Crop,
    Grayscale,
    OwnView,
)
from comnivore.kinds.image.views.subject import Background, Subject, Zoom
from comnivore.kinds.image.views.view import Chain, View
from comnivore.kinds.image.words.cover import CoverWords
from comnivore.storage.supplied import Supplied

_SUBJECT_VIEWS: dict[str, Callable[[MaskSource], View]] = {
    "subject": Subject,
    "background": Background,
    "zoom": Zoom,
}
VIEWS = ("original", *_SUBJECT_VIEWS, "grayscale", "bw", "blur", "crop", "cover")
_SPELLINGS = {"greyscale": "grayscale", "black-and-white": "bw"}

# Each region's place across and down; None where it spans the picture.
_REGIONS = {
    "center": (0.5, 0.5),
    "top": (None, 0),
    "bottom": (None, 1),
    "left": (0, None),
    "right": (1, None),
    "top-left": (0, 0),
    "top-right": (1, 0),
    "bottom-left": (0, 1),
    "bottom-right": (1, 1),
}
# A plus sign that does not start a view belongs to a path.
_NEXT_STEP = re.compile(r"\+(?=[\w -]*(?:[:+]|$))")


def parse_view(view: Any, find_mask: Callable[[str], MaskSource]) -> Chain:
    """`find_mask` turns the parameter of a view such as subject, perhaps empty, into its source."""
    if isinstance(view, Chain):
        return view
    items = view if isinstance(view, tuple | list) else [view]
    names: list[str] = []
    steps: list[View] = []
    mask = ""
    for item in items:
        if not isinstance(item, str):
            names.append(Supplied.of(item).name)
            steps.append(_as_view(item))
            continue
        names.append(item)
        for text in _NEXT_STEP.split(item):
            name, _, parameter = (word.strip() for word in text.partition(":"))
            name = _SPELLINGS.get(name.lower(), name.lower())
            if name in _SUBJECT_VIEWS:
                mask = parameter or mask
                steps.append(_SUBJECT_VIEWS[name](find_mask(mask)))
            elif (name, parameter) != ("original", ""):
                steps.append(_plain_view(name, parameter))
    return Chain("+".join(names), tuple(steps))


def _as_view(item: Any) -> View:
    if not callable(item):
        raise InputError(f"A view is a name or a function, not {item!r}.")
    return item if isinstance(item, CoverWords) else OwnView(Supplied.of(item))


def _plain_view(name: str, parameter: str) -> View:
    match name:
        case "grayscale" if not parameter:
            return Grayscale()
        case "bw":
            return BlackAndWhite(_number(parameter or "0.5", "level of bw", below=1))
        case "blur":
            return Blur(_number(parameter or "4", "radius of blur", below=224))
        case "crop":
            return Crop(_box(parameter or "center"))
        case "cover":
            return Cover(_box(parameter or "center"))
        case "original" | "grayscale":
            raise InputError(f"The view {name} takes no parameter, but has {parameter!r}.")
    raise InputError(f"There is no view of images called {name!r}. Choose from {', '.join(VIEWS)}.")


def _box(text: str) -> Box:
    """A region with an optional share, as in "top:0.7", or four shares, as in "0,0,1,0.7"."""
    region, _, share_text = text.lower().replace("centre", "center").partition(":")
    if region in _REGIONS:
        share = _number(share_text or "0.5", "share of a region", below=1)
        (left, right), (top, bottom) = (
            (0.0, 1.0) if place is None else (place * (1 - share), place * (1 - share) + share)
            for place in _REGIONS[region]
        )
        return left, top, right, bottom
    match [_float(share) for share in text.split(",")]:
        case [left, top, right, bottom] if 0 <= left < right <= 1 and 0 <= top < bottom <= 1:
            return left, top, right, bottom
    raise InputError(
        f"{text!r} is not a region. Choose from {', '.join(_REGIONS)}, "
        "or give left,top,right,bottom as shares from 0 to 1."
    )


def _number(text: str, what: str, below: float) -> float:
    if not 0 < _float(text) < below:
        raise InputError(f"The {what} must be a number between 0 and {below}, not {text!r}.")
    return float(text)


def _float(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
