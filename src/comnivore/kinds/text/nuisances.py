"""What is measured on texts beside their candidate sets: phrases, usual suspects and style."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from comnivore.arrays import Floats
from comnivore.data.rows import Part
from comnivore.data.training_set import TrainingSet
from comnivore.end_models.task import Task
from comnivore.features.candidate_sets import CandidateSet, encode
from comnivore.features.nodes import fit_nodes
from comnivore.kinds.text.candidate_sets import find_encoders, text_sets
from comnivore.kinds.text.naming import describe_sides
from comnivore.kinds.text.phrases.screening import worth_a_trial
from comnivore.kinds.text.phrases.suspects import (
    SuspectPhrase,
    as_nuisances,
    find_suspects,
    joint_mask,
)
from comnivore.kinds.text.sentences import SentenceEncoder
from comnivore.kinds.text.style import LENGTH, STYLE, style_nuisances
from comnivore.kinds.text.tfidf import TfIdf
from comnivore.kinds.text.views import ORIGINAL, Mask, TextView, parse_text_view, then
from comnivore.kinds.text.word_lists import NEGATION, WORD_LISTS, word_list_nuisances
from comnivore.progress import stage
from comnivore.settings import Settings
from comnivore.shortcuts.measurements import Measurements, Searched
from comnivore.shortcuts.nuisance import Nuisance, Shortcut, usual_spelling
from comnivore.words.descriptions import telling_names
from comnivore.words.splitting import split_words, tidy

_MOST_LEFT_ALONE = 5
_AXES = 64


def measure_texts(parts: Sequence[Part], settings: Settings, training: TrainingSet) -> Measurements:
    """Find the suspect phrases in all of a row's texts, and encode them with and without those."""
    encoders = find_encoders(settings.encoders, settings.precision)
    views = [parse_text_view(view) for view in settings.views or [ORIGINAL]]
    if settings.method == "erm":
        return _encoded(parts, training, encoders, views, [], [])
    with stage("nuisances"):
        viewed = [views[0]([tidy(text) for text in part.cells]) for part in parts]
        texts = list(map("\n".join, zip(*viewed, strict=True)))
        phrases = [
            p for p in settings.avoid if p.strip().casefold() not in _measured_by_name(parts)
        ]
        reader = next((each for each in encoders if isinstance(each, SentenceEncoder)), None)
        task = Task.of(training, 0)
        suspects = find_suspects(texts, task.y, phrases, reader, settings.seed, training.units)
        named = [each for each in suspects if each.named]
        kept = [each for each in suspects if not each.named and each.is_among(settings.keep)]
        found = [each for each in suspects if each not in (*named, *kept)]
        tried = worth_a_trial(found, _mask("", named)(texts), task.y, task.classes)
        rest = _mask("", [*named, *tried])(texts)
        # In a lone text negation is often the meaning; in a pair it is a writer's habit.
        wanted = NEGATION in map(usual_spelling, settings.avoid) or len(parts) > 1
        lists = word_list_nuisances(
            rest, [each for each in WORD_LISTS if wanted or each != NEGATION]
        )
    measured = _encoded(parts, training, encoders, views, named, tried)
    own = _sets_by_part(measured, parts)
    alone = [_alone(name, measured, sets) for name, sets in own.items() if len(parts) > 1]
    kept_phrases = [each.nuisance(()) for each in kept]
    return replace(
        measured,
        nuisances=(*measured.nuisances, *kept_phrases, *lists, *style_nuisances(rest), *alone),
        searched=tuple(_searched(measured, sets, task) for sets in own.values() if sets),
        name_scores=_likeness_to_names(measured, own, training.classes),
        settled=tuple(_left_alone(each) for each in found if each not in tried)[:_MOST_LEFT_ALONE],
        notes=_notes(named, training.classes),
    )


def _encoded(
    parts: Sequence[Part],
    training: TrainingSet,
    encoders: Sequence[Any],
    views: Sequence[TextView],
    named: Sequence[SuspectPhrase],
    tried: Sequence[SuspectPhrase],
) -> Measurements:
    """What was only found has a mask of its own, since it may yet be left alone."""
    named = [each for each in named if each.rows.any()]
    masks = [_mask("masked", named)] if named else []
    masks += [_mask("suspects masked", [*named, *tried])] if tried else []
    masked = [then(view, mask) for mask in masks for view in views]
    with stage("encoding"):
        sets = text_sets(parts, encoders, [*views, *masked], training.units)
        features = encode(training.rows, sets)

    def through(chosen: Sequence[TextView]) -> tuple[str, ...]:
        names = [view.name for view in chosen]
        return tuple(each.name for each in sets if each.view.name in names)

    return Measurements(
        sets=tuple(sets),
        features=features,
        ordinary=through(views),
        exact_remedies=through(masked),
        nuisances=(
            *as_nuisances(named, absent_from=through(masked)),
            *as_nuisances(tried, absent_from=through(masked[-len(views) :])),
        ),
    )


def _measured_by_name(parts: Sequence[Part]) -> list[str]:
    return [LENGTH, STYLE, *WORD_LISTS, *(usual_spelling(f"{part.name} alone") for part in parts)]


def _sets_by_part(measured: Measurements, parts: Sequence[Part]) -> dict[str, list[CandidateSet]]:
    """The sets of each text by itself, under the view that masks the most."""
    last = [each for each in measured.sets if each.view.name == measured.sets[-1].view.name]
    return {part.name: [each for each in last if each.parts == (part.name,)] for part in parts}


def _alone(part: str, measured: Measurements, sets: Sequence[CandidateSet]) -> Nuisance:
    """One text of several may give the label away by itself."""
    dense = [f for each in sets if not sparse.issparse(f := measured.features[each.name])]
    counts = (fit_nodes(f := measured.features[s.name], "pca", _AXES).transform(f) for s in sets)
    values = next(
        chain(dense, counts), np.zeros((measured.features[measured.sets[0].name].shape[0], 0))
    )
    return Nuisance(f"{part} alone", "property", values, usual=True)


def _searched(measured: Measurements, sets: Sequence[CandidateSet], task: Task) -> Searched:
    describers = (
        partial(describe_sides, counts=measured.features[s.name], terms=s.encoder.terms, y=task.y)
        for s in sets
        if isinstance(s.encoder, TfIdf)
    )
    return Searched(tuple(each.name for each in sets), next(describers, None))


def _likeness_to_names(
    measured: Measurements, own: Mapping[str, Sequence[CandidateSet]], classes: Sequence[str]
) -> tuple[Floats, ...]:
    names = telling_names(classes)
    return tuple(
        measured.features[each.name] @ each.encoder.embed(names).T
        for sets in own.values()
        for each in sets
        if names and isinstance(each.encoder, SentenceEncoder)
    )


def _mask(name: str, suspects: Sequence[SuspectPhrase]) -> Mask:
    return joint_mask(name, [each.mask for each in suspects])


def _notes(named: Sequence[SuspectPhrase], classes: Sequence[str]) -> tuple[str, ...]:
    labels = [split_words(name) for name in classes]
    notes = []
    for suspect in named:
        phrase, *others = suspect.mask.phrases
        if not suspect.rows.any():
            notes.append(f"{phrase!r} is in none of the training texts: there is nothing to avoid.")
        elif split_words(phrase) in labels:
            notes.append(
                f"{phrase!r} is also the name of a class. The word is masked, but the model still "
                "learns what it means."
            )
        elif others:
            notes.append(f"Other wordings of {phrase!r} are masked too, such as {others[0]!r}.")
        elif suspect.mask.paraphrases:
            notes.append(f"Sentences that mean much the same as {phrase!r} are masked too.")
    return tuple(notes)


def _left_alone(suspect: SuspectPhrase) -> Shortcut:
    return Shortcut(
        name=suspect.mask.name,
        source="phrase",
        outcome="left alone",
        strength=suspect.strength,
        reason=(
            "Left alone, since it may well be part of what the label means. "
            "If it is not, name it with --avoid."
        ),
        levels=suspect.levels,
        words=suspect.mask.phrases,
    )
