"""Every nuisance of a fit, from whichever source, as a suspect."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from string import ascii_uppercase

import numpy as np
import pandas as pd

from comnivore.arrays import Floats
from comnivore.data.training_set import TrainingSet
from comnivore.data.wording import quoted
from comnivore.end_models.task import Task
from comnivore.end_models.trials import RidgeTrials
from comnivore.errors import InputError
from comnivore.features.nodes import Nodes
from comnivore.settings import Settings
from comnivore.shortcuts.directions import (
    moving_directions,
    two_sided_directions,
    within_class_nodes,
)
from comnivore.shortcuts.given import (
    column_nuisances,
    environment_nuisance,
    other_column_nuisances,
    own_nuisances,
)
from comnivore.shortcuts.measurements import Measurements, Searched
from comnivore.shortcuts.nuisance import Nuisance, names_a_split, usual_spelling
from comnivore.shortcuts.search_space import search_space
from comnivore.shortcuts.splits import find_splits
from comnivore.shortcuts.suspects import SAME_ROWS, Suspect

_LEAST_STRENGTH = 0.15
_FAR_SHARPER = 1.3


@dataclass(frozen=True)
class Search:
    """Every row's place in a search space, and the nodes of that space."""

    searched: Searched
    points: Floats
    nodes: Nodes


def prepare_searches(
    measured: Measurements, task: Task, trials: RidgeTrials, settings: Settings
) -> list[Search]:
    spaces = [search_space(measured.features, each.sets, trials) for each in measured.searched]
    return [
        Search(each, points, within_class_nodes(points, task.y, settings.nodes or "ica"))
        for each, points in zip(measured.searched, spaces, strict=True)
    ]


def gather_suspects(
    training: TrainingSet,
    settings: Settings,
    task: Task,
    measured: Measurements,
    searches: Sequence[Search],
    trials: RidgeTrials,
) -> list[Suspect]:
    """The nuisances that the user named, and the others that go with the label."""
    nuisances = [
        *column_nuisances(training),
        *other_column_nuisances(training),
        *measured.nuisances,
        *own_nuisances(settings.nuisance_sources, training),
    ]
    if training.environments is not None and not measured.environments_tested:
        environment = environment_nuisance(training.environments)
        # One that goes with the label is a shortcut on the user's word.
        if Suspect.of(environment, task).strength(task.y) >= _LEAST_STRENGTH:
            nuisances.insert(0, replace(environment, named=True))
    avoided = set(map(usual_spelling, settings.avoid))
    suspects = [
        Suspect.of(replace(each, named=each.named or usual_spelling(each.name) in avoided), task)
        for each in nuisances
    ]
    suspects = [each.in_words() for each in suspects if _matters(each, task)]
    splits = _named([s for each in searches for s in _splits(each, training, task, trials)])
    for name in filter(names_a_split, settings.avoid):
        if not any(each.nuisance.answers_to(name) for each in suspects):
            splits = _avoiding(name, splits)
    return _fused(suspects, splits, task)


def _fused(measured: Sequence[Suspect], splits: Sequence[Suspect], task: Task) -> list[Suspect]:
    """A split that puts the rows as a measurement does is the same thing, with a better name."""
    suspects = list(measured)
    for split in splits:
        twins = (i for i, each in enumerate(measured) if _are_one(split, each, task))
        if split.nuisance.named or (place := next(twins, None)) is None:
            suspects.append(split)
        elif len(suspects[place].levels.categories) != 2:
            continue  # The split has only one of its many values.
        elif split.is_opposed and split.separation > suspects[place].separation:
            # A portrait's "background" holds the hair, and so only a trace of man or woman.
            is_trace = split.separation > _FAR_SHARPER * suspects[place].separation
            is_view = (
                suspects[place].nuisance.source == "view" and not suspects[place].nuisance.named
            )
            is_better = is_trace and is_view and split.nuisance.usual
            suspects[place] = split if is_better else split.in_place_of(suspects[place])
    return suspects


def _are_one(split: Suspect, other: Suspect, task: Task) -> bool:
    overlaps = split.overlap(other, task.y), other.overlap(split, task.y)
    return (other.is_opposed or other.nuisance.named) and min(overlaps) > SAME_ROWS


def _matters(suspect: Suspect, task: Task) -> bool:
    """A word that few rows have is weak overall, and can still decide those rows."""
    is_listed = suspect.nuisance.source == "word list" and suspect.has_rows_against
    return suspect.nuisance.named or is_listed or suspect.strength(task.y) >= _LEAST_STRENGTH


def _splits(
    search: Search, training: TrainingSet, task: Task, trials: RidgeTrials
) -> Iterator[Suspect]:
    points, searched = search.points, search.searched
    directions = two_sided_directions(points, task.y, search.nodes)
    if (sites := training.environment_codes) is not None and len(search.nodes):
        directions = np.c_[directions, moving_directions(points, task.y, sites)]
    for split in find_splits(points, task, trials.rows, directions):
        # The side of the first class comes first, so that names do not depend on the guess.
        second = split.sides != (split.sides[task.y == 0].mean() > split.sides.mean())
        levels = pd.Categorical.from_codes(second.astype(int), ["first", "second"])
        nuisance = Nuisance(
            "",
            "split",
            second[:, None],
            levels,
            own_sets=searched.own_sets,
            describer=searched.describer,
        )
        suspect = Suspect.of_split(nuisance, split, task)
        if suspect.is_coherent and _matters(suspect, task):
            yield suspect.in_words()


def _named(splits: Sequence[Suspect]) -> list[Suspect]:
    """Letters stand for the sides that no words fit, or whose words are taken."""
    letters = (ascii_uppercase[i % 26] * (1 + i // 26) for i in count())
    named: list[Suspect] = []
    for each in splits:
        if each.nuisance.name in ("", *(other.nuisance.name for other in named)):
            sides = [f"group {next(letters)}", f"group {next(letters)}"]
            each = each.called(" / ".join(sides), sides)
        named.append(each)
    return named


def _avoiding(name: str, splits: Sequence[Suspect]) -> list[Suspect]:
    if not any(each.nuisance.answers_to(name) for each in splits):
        found = quoted([each.nuisance.name for each in splits]) if splits else "none"
        raise InputError(f"No hidden split called {name!r} was found to avoid. Found: {found}.")
    return [
        replace(each, nuisance=replace(each.nuisance, named=True))
        if each.nuisance.answers_to(name)
        else each
        for each in splits
    ]
