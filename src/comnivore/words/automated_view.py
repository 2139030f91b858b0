"""Fitting `cover-words` to a training set: find the spurious words, then build the view."""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from safetensors import safe_open

from comnivore.candidates.hub import WEIGHTS, Checkpoint
from comnivore.candidates.images.encoders.pretrained import Pretrained
from comnivore.candidates.images.encoders.tower import family
from comnivore.candidates.images.featurizer import fit_image_features
from comnivore.candidates.images.picture import Picture
from comnivore.candidates.workers import map_blocks
from comnivore.data.images import open_image
from comnivore.data.inputs import ImageSource
from comnivore.data.training_set import TrainingSet
from comnivore.errors import InputError
from comnivore.words.captions import caption_images
from comnivore.words.cover import CoverWords
from comnivore.words.embedding import WORD_ENCODER, embed_words
from comnivore.words.keywords import caption_keywords, vocabulary_keywords
from comnivore.words.knowledge import describes_labels, label_names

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
    view: Any,
    training: TrainingSet,
    *,
    knowledge: Any = None,
    captioner: Any = None,
    encoder: str = WORD_ENCODER,
    precision: str = "auto",
    seed: int = 0,
) -> tuple[Any, list[str]]:
    """`view` with each `cover-words` step fitted, and notes on them. Other views pass unchanged."""
    if not isinstance(view, str) or not _STEP.search(view):
        return view, []
    steps: list[Any] = [step for step in _STEP.split(view) if step]
    asked = {i: _parse(step) for i, step in enumerate(steps) if _STEP.fullmatch(step)}
    labels = label_names(training.classes, training.label)
    model = Pretrained.find(encoder, precision)
    if "cover-words-fast" in view and family(model.checkpoint) != "siglip":
        raise InputError(f"cover-words-fast needs a SigLIP model. With {encoder}, use cover-words.")
    label_vectors = embed_words(labels, encoder) * (scale := _logit_scale(model.checkpoint))
    images = sample_images(training, seed)
    found = image_keywords(images, captioner, model)
    described = describes_labels(
        found, training.classes, label=training.label, knowledge=knowledge, encoder=encoder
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


def sample_images(training: TrainingSet, seed: int = 0) -> list[ImageSource]:
    """Enough of the training images to tell which keywords are common."""
    rows = np.random.default_rng(seed).permutation(len(training))[:_DESCRIBED_IMAGES]
    return list(training.inputs.take(rows).rows)


def image_keywords(images: Sequence[ImageSource], captioner: Any, model: Pretrained) -> list[str]:
    """The images' keywords, the commonest first: from captions, or else from the vocabulary."""
    if captioner is not None:
        return caption_keywords(caption_images(images, captioner))
    (embeddings,) = fit_image_features(images, [(model, "original")]).transform(images).values()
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
