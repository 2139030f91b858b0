"""The default method, and ordinary training, on texts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from comnivore.candidates.texts.encoder import SentenceEncoder
from comnivore.candidates.texts.featurizer import find_text_encoders, fit_text_features
from comnivore.candidates.texts.splitting import split_words, tidy
from comnivore.candidates.texts.views import ORIGINAL, Mask, TextView, parse_text_view, then
from comnivore.data.training_set import TrainingSet
from comnivore.methods.findings import Findings, Shortcut
from comnivore.methods.model import Model
from comnivore.methods.robust.candidates import Candidates
from comnivore.methods.robust.fit import fit_robust
from comnivore.methods.robust.task import Task
from comnivore.methods.settings import Settings
from comnivore.nuisances.texts.screening import worth_a_trial
from comnivore.nuisances.texts.style import LENGTH, STYLE, style_nuisances
from comnivore.nuisances.texts.suspects import (
    SuspectPhrase,
    as_nuisances,
    find_suspects,
    joint_mask,
)
from comnivore.progress import stage

_MOST_LEFT_ALONE = 5


def fit_texts(training: TrainingSet, settings: Settings) -> tuple[Model, Findings]:
    """Find the suspect phrases, encode the texts with and without them, and hand both over."""
    encoders = find_text_encoders(settings.encoders, settings.precision)
    views = [parse_text_view(view) for view in settings.views or [ORIGINAL]]
    if settings.method == "erm":
        return fit_robust(training, settings, _candidates(training, encoders, views, [], []))
    with stage("nuisances"):
        texts = views[0]([tidy(text) for text in training.inputs.rows])
        phrases = [p for p in settings.avoid if p.strip().casefold() not in (LENGTH, STYLE)]
        reader = next((each for each in encoders if isinstance(each, SentenceEncoder)), None)
        task = Task.of(training, 0)
        suspects = find_suspects(texts, task.y, phrases, reader, settings.seed)
        named = [each for each in suspects if each.named]
        kept = [each for each in suspects if not each.named and each.is_among(settings.keep)]
        found = [each for each in suspects if each not in (*named, *kept)]
        tried = worth_a_trial(found, _mask("", named)(texts), task.y, task.classes)
        style = style_nuisances(_mask("", [*named, *tried])(texts))
    candidates = _candidates(training, encoders, views, named, tried)
    candidates = replace(
        candidates,
        nuisances=[*candidates.nuisances, *(each.nuisance(()) for each in kept), *style],
        notes=_notes(named, training.classes),
    )
    model, findings = fit_robust(training, settings, candidates)
    ordinary = [_left_alone(each) for each in found if each not in tried][:_MOST_LEFT_ALONE]
    shortcuts = sorted([*findings.shortcuts, *ordinary], key=_prominence)
    return model, replace(findings, shortcuts=tuple(shortcuts))


def _candidates(
    training: TrainingSet,
    encoders: Sequence[Any],
    views: Sequence[TextView],
    named: Sequence[SuspectPhrase],
    tried: Sequence[SuspectPhrase],
) -> Candidates:
    """What was only found has a mask of its own, since it may yet be left alone."""
    named = [each for each in named if each.rows.any()]
    masks = [_mask("masked", named)] if named else []
    masks += [_mask("suspects masked", [*named, *tried])] if tried else []
    masked = [then(view, mask) for mask in masks for view in views]
    with stage("encoding"):
        featurizer = fit_text_features(training.inputs.rows, encoders, [*views, *masked])
        sets = featurizer.transform(training.inputs.rows)

    def through(chosen: Sequence[TextView]) -> tuple[str, ...]:
        names = [view.name for view in chosen]
        return tuple(each.name for each in featurizer.sets if each.view.name in names)

    return Candidates(
        featurizer=featurizer,
        sets=sets,
        ordinary=through(views),
        nuisances=[
            *as_nuisances(named, absent_from=through(masked)),
            *as_nuisances(tried, absent_from=through(masked[-len(views) :])),
        ],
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


def _prominence(shortcut: Shortcut) -> tuple[bool, float]:
    return shortcut.outcome in ("left alone", "kept"), -shortcut.strength
