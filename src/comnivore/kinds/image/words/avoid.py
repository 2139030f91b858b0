"""The words that the user wants a model of images not to rely on, as nuisances."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from comnivore.arrays import Bools, Floats, Ints
from comnivore.data.training_set import TrainingSet
from comnivore.features.scaling import unit_length
from comnivore.kinds.image.words.opposites import are_opposites, visible_words
from comnivore.shortcuts.nuisance import Nuisance
from comnivore.shortcuts.sides import split_in_two
from comnivore.words.descriptions import label_names, similarity
from comnivore.words.embedding import embed_words
from comnivore.words.vocabulary import vocabulary

_SYNONYM = 0.7
# How many of the vocabulary's words may fit even a word's best images better than it does.
_ABSENT_RANK = 0.15
_FAINT_RANK = 0.05
_BEST_IMAGES = 0.01
_FAINT_SPREAD = 1.1
_LEAST_SIGNAL = 0.05
# Correlations of scores: within a theme, across themes, and with the label held fixed.
_RELATED = 0.4
_INSEPARABLE = 0.75
_RELATED_WITHIN_CLASS = 0.1


def avoid_nuisances(
    image_embeddings: Floats, encoder: str, words: Sequence[str], training: TrainingSet
) -> tuple[list[Nuisance], list[str]]:
    """A nuisance for each thing that the words speak of, and notes on words that cannot serve.

    `image_embeddings` are the training images through the image-text model `encoder`.
    """
    words = visible_words(words)
    if not words:
        return [], []
    images = unit_length(image_embeddings)
    vectors, common = embed_words(words, encoder), embed_words(list(vocabulary()), encoder)
    # Some images score high on every word; centring the words takes that out.
    vectors, common = vectors - common.mean(axis=0), common - common.mean(axis=0)
    scores, common_scores = images @ vectors.T, images @ common.T
    noise = np.median(common_scores.std(axis=0)).clip(1e-12)
    scores, common_scores = scores / noise, common_scores / noise
    usable, notes = _vet(words, scores, common_scores, training, encoder)
    if not usable.any():
        return [], notes
    themes = np.array([*vocabulary().values()])[(vectors @ unit_length(common).T).argmax(axis=1)]
    kept = np.array(words)[usable].tolist()
    return gather_words(kept, scores[:, usable], themes[usable], training), notes


def gather_words(
    words: Sequence[str], scores: Floats, themes: Sequence[str], training: TrainingSet
) -> list[Nuisance]:
    """Words whose scores move together, or against each other, become one nuisance.

    The scores' unit is the spread of a word that has nothing to do with the images.
    """
    signal = np.clip(1 - 1 / scores.var(axis=0).clip(1e-12), _LEAST_SIGNAL, 1)
    scores = _standardised(scores)
    overall = scores.T @ scores / len(scores)
    # Two shortcuts correlate through the label alone, and must stay two.
    residuals = _standardised(_without_label(scores, training))
    within = residuals.T @ residuals / len(scores)
    bar = np.where(np.equal.outer(themes, themes), _RELATED, _INSEPARABLE)
    linked = (np.abs(overall) >= bar) & (np.sign(overall) * within >= _RELATED_WITHIN_CLASS)
    opposed = are_opposites(words)
    thing, side = _components(linked | opposed), _components(linked & ~opposed & (overall > 0))
    scores = scores * signal
    return [
        _nuisance(
            np.array(words)[thing == each].tolist(), scores[:, thing == each], side[thing == each]
        )
        for each in np.unique(thing)
    ]


def _nuisance(words: list[str], scores: Floats, side: Ints) -> Nuisance:
    members = [np.flatnonzero(side == each) for each in np.unique(side)]
    names = [", ".join(words[i] for i in indices) for indices in members]
    values = np.column_stack([scores[:, indices].mean(axis=1) for indices in members])
    if len(names) > 2:
        values = _standardised(values)
        levels = pd.Categorical.from_codes(values.argmax(axis=1), names)
    else:
        values = _standardised(values if len(names) == 1 else values[:, :1] - values[:, 1:])
        sides = [*names, f"no {names[0]}"][:2]
        levels = pd.Categorical.from_codes(np.where(split_in_two(values[:, 0]), 0, 1), sides)
    return Nuisance(" / ".join(names), "words", values, levels, named=True, words=tuple(words))


def _vet(
    words: Sequence[str], scores: Floats, common: Floats, training: TrainingSet, encoder: str
) -> tuple[Bools, list[str]]:
    """Which words can be avoided, and what the user should know about them."""
    labels = label_names(training.classes, training.label)
    closeness = similarity(words, labels, encoder)
    usable, notes = np.ones(len(words), dtype=bool), []
    for i, (word, score) in enumerate(zip(words, scores.T, strict=True)):
        rank = np.quantile((common > score[:, None]).mean(axis=1), _BEST_IMAGES)
        if closeness[i].max() >= _SYNONYM:
            usable[i] = False
            notes.append(
                f"{word!r} means much the same as the label {labels[closeness[i].argmax()]!r}, "
                "so no model could do without it. It was not avoided."
            )
        elif rank > _ABSENT_RANK or np.ptp(score) == 0:
            usable[i] = False
            notes.append(
                f"{word!r} fits none of the training images, so there is nothing to avoid."
            )
        elif rank > _FAINT_RANK or score.std() < _FAINT_SPREAD:
            notes.append(
                f"{word!r} hardly tells the training images apart, so avoiding it may do little. "
                "Check the spelling, or add its opposite."
            )
    return usable, notes


def _without_label(scores: Floats, training: TrainingSet) -> Floats:
    y = training.y
    design = np.eye(len(training.classes))[y] if training.classes else np.vander(y - y.mean(), 2)
    return np.asarray(scores - design @ np.linalg.lstsq(design, scores)[0])


def _standardised(values: Floats) -> Floats:
    return np.asarray((values - values.mean(axis=0)) / values.std(axis=0).clip(1e-12), np.float32)


def _components(linked: Bools) -> Ints:
    return np.asarray(connected_components(linked, directed=False)[1])
