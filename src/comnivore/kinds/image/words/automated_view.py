"""Fitting `cover-words` to a training set: find the spurious words, then build the view."""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from safetensors import safe_open

from comnivore.data.rows import Part
from comnivore.data.training_set import TrainingSet
from comnivore.encoders.hub import WEIGHTS, Checkpoint
from comnivore.encoders.image import SIGLIP
from comnivore.encoders.workers import map_blocks
from comnivore.errors import InputError
from comnivore.features.candidate_sets import CandidateSet
from comnivore.kinds.image.candidate_sets import ORIGINAL, word_reader
from comnivore.kinds.image.encoding import encode_images
from comnivore.kinds.image.files import ImageSource, open_image
from comnivore.kinds.image.picture import Picture
from comnivore.kinds.image.pretrained import Pretrained
from comnivore.kinds.image.views.view import Chain
from comnivore.kinds.image.words.captions import caption_images
from comnivore.kinds.image.words.cover import CoverWords
from comnivore.settings import Settings
from comnivore.words.descriptions import describes_labels, label_names
from comnivore.words.embedding import embed_words
from comnivore.words.keywords import caption_keywords, vocabulary_keywords

_STEP = re.compile(r"(?:^|\+)\s*(cover-words(?:-fast)?(?::[^+]*)?)\s*(?:\+|$)")
_PICTURE_SIDE = 224
_SMALLEST_PATCH = 16
_DESCRIBED_IMAGES = 300
_MEASURED_IMAGES = 16


class _Parameters(NamedTuple):
    """The paper's m, p and tau. A patch is in pixels of the picture squeezed to 224."""

    words: int = 10
    patch: int = 75
    threshold: float = 0.6


def fit_word_view(
    view: Any, part: Part, training: TrainingSet, settings: Settings
) -> tuple[Any, list[str]]:
    """`view` with each `cover-words` step fitted, and notes on them. Other views pass unchanged."""
    if not isinstance(view, str) or not _STEP.search(view):
        return view, []
    steps: list[Any] = [step for step in _STEP.split(view) if step]
    asked = {i: _parse(step) for i, step in enumerate(steps) if _STEP.fullmatch(step)}
    labels = label_names(training.classes, training.label)
    model = Pretrained.find(encoder := word_reader(settings) or SIGLIP, settings.precision)
    if "cover-words-fast" in view and model.family != "siglip":
        raise InputError(f"cover-words-fast needs a SigLIP model. With {encoder}, use cover-words.")
    label_vectors = embed_words(labels, encoder) * (scale := _logit_scale(model.checkpoint))
    images = sample_images(part, settings.seed)
    found = image_keywords(images, settings.captioner, model)
    described = describes_labels(
        found,
        training.classes,
        label=training.label,
        descriptions=settings.descriptions,
        encoder=encoder,
    )
    spurious = [word for word, known in zip(found, described, strict=True) if not known]
    if not spurious:
        raise InputError(f"{view} has nothing to cover: every keyword describes the labels.")
    for i, (count, patch, threshold) in asked.items():
        words = tuple(spurious[:count])
        vectors = embed_words(words, encoder) * scale, label_vectors
        side, fast = round(_PICTURE_SIDE / patch), steps[i].startswith("cover-words-fast")
        steps[i] = CoverWords(steps[i], model, words, *vectors, side, threshold, fast)
    return steps, [_note(steps[i], images[:_MEASURED_IMAGES]) for i in asked]


def sample_images(part: Part, seed: int = 0) -> list[ImageSource]:
    """Enough of the training images to tell which keywords are common."""
    rows = np.random.default_rng(seed).permutation(len(part.cells))[:_DESCRIBED_IMAGES]
    return list(part.take(rows).cells)


def image_keywords(images: Sequence[ImageSource], captioner: Any, model: Pretrained) -> list[str]:
    """The images' keywords, the commonest first: from captions, or else from the vocabulary."""
    if captioner is not None:
        return caption_keywords(caption_images(images, captioner))
    whole = CandidateSet(ORIGINAL, (), model, Chain(ORIGINAL, ()))
    (embeddings,) = encode_images(images, [whole]).values()
    return vocabulary_keywords(embeddings, model.name)


def covered_share(view: CoverWords, images: Sequence[ImageSource]) -> float:
    """The share of these images' patches that the view covers."""
    pictures = (Picture(open_image(image, 2 * _PICTURE_SIDE)) for image in images)
    return float(np.mean(list(map_blocks(view.covered, pictures))))


def _note(view: CoverWords, images: Sequence[ImageSource]) -> str:
    return (
        f"The view {view.name} looks for {', '.join(view.words)}. It covers "
        f"{covered_share(view, images):.0%} of the patches in a sample of {len(images)} images."
    )


def _parse(step: str) -> _Parameters:
    given = [text for text in step.partition(":")[2].split(",") if text.strip()]
    problem = InputError(
        f"{step!r} should read cover-words:WORDS,PATCH,THRESHOLD, such as cover-words:10,75,0.6, "
        f"with a patch of {_SMALLEST_PATCH} to {_PICTURE_SIDE // 2} and a threshold below 1."
    )
    kinds = (int, int, float)
    try:
        values: list[Any] = [
            kind(text) for kind, text in zip(kinds[: len(given)], given, strict=True)
        ]
    except ValueError:
        raise problem from None
    count, patch, threshold = parameters = _Parameters(*values)
    if not (count > 0 and _SMALLEST_PATCH <= patch <= _PICTURE_SIDE // 2 and 0 < threshold < 1):
        raise problem
    return parameters


def _logit_scale(checkpoint: Checkpoint) -> float:
    """What the model multiplies a cosine by."""
    if path := checkpoint.optional_file(WEIGHTS):
        with safe_open(path, "numpy") as weights:
            return math.exp(weights.get_tensor("logit_scale").item())
    return math.exp(checkpoint.load("AutoModel").logit_scale.item())
