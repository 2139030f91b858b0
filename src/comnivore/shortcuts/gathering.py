"""Every nuisance of a fit, from whichever source, as a suspect."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from comnivore.data.training_set import TrainingSet
from comnivore.end_models.task import Task
from comnivore.features.nodes import Nodes
from comnivore.settings import Settings
from comnivore.shortcuts.directions import (
    direction_nuisances,
    has_a_gap,
    moving_directions,
    two_sided_directions,
    within_class_nodes,
)
from comnivore.shortcuts.given import column_nuisances, environment_nuisance, own_nuisances
from comnivore.shortcuts.measurements import Measurements
from comnivore.shortcuts.nuisance import Nuisance, usual_spelling
from comnivore.shortcuts.suspects import Suspect

_LEAST_STRENGTH = 0.15


def find_nodes(measured: Measurements, task: Task, settings: Settings) -> list[Nodes]:
    """For each of the searched vectors, the nodes among which directions are sought."""
    nodes = []
    for each in measured.searched:
        # Columns are seldom mixed as an embedding's are, so they need no unmixing.
        kind = settings.nodes or ("pca" if each.few_features else "ica")
        nodes.append(within_class_nodes(each.features, task.y, kind, settings.seed))
    return nodes


def gather_suspects(
    training: TrainingSet,
    settings: Settings,
    task: Task,
    measured: Measurements,
    nodes: Sequence[Nodes],
) -> list[Suspect]:
    """The nuisances that the user named, and the others that go with the label."""
    nuisances = [
        *column_nuisances(training),
        *measured.nuisances,
        *own_nuisances(settings.nuisance_sources, training),
        *_directions(training, task, measured, nodes, settings.seed),
    ]
    if training.environments is not None and not measured.environments_tested:
        nuisances.insert(0, environment_nuisance(training.environments, task.y))
    avoided = set(map(usual_spelling, settings.avoid))
    suspects = []
    for nuisance in nuisances:
        named = nuisance.named or usual_spelling(nuisance.name) in avoided
        suspect = Suspect.of(replace(nuisance, named=named), task)
        if named or suspect.strength(task.y) >= _LEAST_STRENGTH:
            suspects.append(_insisted(suspect).in_words())
    return [suspect for suspect in suspects if suspect is not None]


def _insisted(suspect: Suspect) -> Suspect:
    """An environment that goes with the label is a shortcut on the user's word."""
    if suspect.nuisance.source != "environment":
        return suspect
    return replace(suspect, nuisance=replace(suspect.nuisance, named=True))


def _directions(
    training: TrainingSet, task: Task, measured: Measurements, nodes: Sequence[Nodes], seed: int
) -> list[Nuisance]:
    found: list[Nuisance] = []
    for searched, each in zip(measured.searched, nodes, strict=True):
        features = searched.features
        directions = two_sided_directions(features, task.y, each)
        if (
            (sites := training.environment_codes) is not None
            and len(each)
            and not searched.may_move
        ):
            directions = np.c_[directions, moving_directions(features, task.y, sites, seed)]
        if searched.few_features:
            directions = directions[
                :, [has_a_gap(features @ each, task.y) for each in directions.T]
            ]
        found += direction_nuisances(searched, directions, len(found) + 1)
    return found
