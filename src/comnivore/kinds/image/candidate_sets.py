"""Which views of an image go through which encoders."""

import os
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from comnivore.data.rows import Part
from comnivore.encoders.hub import CONFIG, find_checkpoint
from comnivore.encoders.image import DINOV2_SMALL, SIGLIP
from comnivore.errors import InputError
from comnivore.features.candidate_sets import CandidateSet, distinct
from comnivore.kinds.image.files import ImageSource
from comnivore.kinds.image.masks.attention import AttentionMask
from comnivore.kinds.image.masks.files import MaskFiles
from comnivore.kinds.image.masks.segmentation import SegmentationMask
from comnivore.kinds.image.masks.source import MaskSource
from comnivore.kinds.image.own_code import OwnImageEncoder
from comnivore.kinds.image.pixels import Pixels
from comnivore.kinds.image.pretrained import Pretrained
from comnivore.kinds.image.properties import COLOUR
from comnivore.kinds.image.views.parsing import parse_view
from comnivore.kinds.image.views.subject import Subject
from comnivore.settings import Settings, as_tuple
from comnivore.shortcuts.nuisance import usual_spelling

ORIGINAL, SUBJECT, BACKGROUND = "original", "subject+zoom", "background"
# The subject is a third of the tokens, which pays for the larger model.
_DEFAULT_PAIRS = ((DINOV2_SMALL, ORIGINAL), (SIGLIP, ORIGINAL), ("facebook/dinov2-base", SUBJECT))


def chosen_sets(part: Part, settings: Settings, views: Sequence[Any]) -> list[CandidateSet]:
    """Every encoder that the user names on each of these views, or the defaults."""
    avoided = set(map(usual_spelling, settings.avoid if settings.method == "auto" else ()))
    pairs = list(product(settings.encoders or [DINOV2_SMALL], views))
    if not views:
        named = [(each, view) for each in settings.encoders for view in _default_views(each)]
        pairs = [p for p in named or _DEFAULT_PAIRS if settings.method != "erm" or p[1] == ORIGINAL]
        pairs += [(encoder, _in_grey(view)) for encoder, view in pairs if COLOUR in avoided]
    sets = image_sets(part, pairs, settings.precision)
    steps = [step for each in sets for step in each.view.steps]
    if BACKGROUND not in avoided or any(isinstance(step, Subject) for step in steps):
        return sets
    if not any(is_pretrained(encoder) for encoder, _ in pairs):
        raise InputError(
            "To avoid the background, the subject must be found. Add --view subject, which "
            "downloads a model, or --view subject:FOLDER with masks of your own."
        )
    pairs += [(encoder, ["subject", *as_tuple(view)]) for encoder, view in pairs]
    return image_sets(part, pairs, settings.precision)


def image_sets(
    part: Part, pairs: Iterable[tuple[Any, Any]], precision: str = "auto"
) -> list[CandidateSet]:
    """A candidate set for each (encoder, view), in order. Nothing is encoded yet.

    An encoder is "pixels", a model's name or folder, or a function from a PIL image to a vector.
    A view is a text such as "subject+crop:top", a function between PIL images, or a list of those.
    """
    sets: list[CandidateSet] = []
    for choice, view in pairs:
        encoder = _find_encoder(choice, part.cells, precision)
        new = image_set(part, encoder, parse_view(view, partial(_find_mask, encoder, precision)))
        if new not in sets:
            sets.append(new)
    return distinct(sets)


def image_set(part: Part, encoder: Any, view: Any) -> CandidateSet:
    return CandidateSet(f"{view.name} ({encoder.name})", (part.name,), encoder, view)


def is_pretrained(encoder: Any) -> bool:
    return isinstance(encoder, str | os.PathLike) and str(encoder).partition(":")[0] != Pixels.name


def word_reader(settings: Settings) -> str | None:
    """The first of the encoders that can also match words to images."""
    names = settings.encoders or ([] if settings.views else [SIGLIP])
    readers = (name for name in names if is_pretrained(name) and find_checkpoint(name).reads_texts)
    return next(map(str, readers), None)


def _default_views(encoder: Any) -> tuple[str, ...]:
    """Finding the subject takes a pretrained model, which the user may be doing without."""
    return ORIGINAL, SUBJECT if is_pretrained(encoder) else "bw"


def _in_grey(view: str) -> str:
    return {ORIGINAL: "grayscale", SUBJECT: f"{SUBJECT}+grayscale"}.get(view, view)


def _find_encoder(choice: Any, images: Sequence[ImageSource], precision: str) -> Any:
    if is_pretrained(choice):
        return Pretrained.find(os.fspath(choice), precision)
    if isinstance(choice, str):
        return Pixels.suited_to(images) if choice == Pixels.name else Pixels.parse(choice)
    return choice if isinstance(choice, Pretrained) else OwnImageEncoder.of(choice)


def _find_mask(encoder: Any, precision: str, name: str) -> MaskSource:
    """The masks that `name` asks for. Without one, those of DINOv2."""
    name = name or _default_mask_model(encoder)
    folder = Path(name).expanduser()
    if folder.is_dir() and not (folder / CONFIG).exists():
        return MaskFiles(str(folder.resolve()))
    checkpoint = find_checkpoint(name)
    if checkpoint.family == "dinov2":
        return AttentionMask(Pretrained.find(name, precision))
    return SegmentationMask.of(checkpoint)


def _default_mask_model(encoder: Any) -> str:
    """Someone who keeps DINOv2 in a folder may have no way to download another."""
    is_own = isinstance(encoder, Pretrained) and encoder.checkpoint.is_local
    return str(encoder.name) if is_own and encoder.family == "dinov2" else DINOV2_SMALL
