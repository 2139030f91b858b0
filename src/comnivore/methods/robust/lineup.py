"""Every nuisance of a fit, from whichever source, as a suspect."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from comnivore.data.training_set import TrainingSet
from comnivore.methods.robust.candidates import Candidates
from comnivore.methods.robust.suspects import Suspect
from comnivore.methods.robust.task import Task
from comnivore.methods.settings import Settings
from comnivore.nodes.reduction import Nodes
from comnivore.nuisances.directions import (
    direction_nuisances,
    moving_directions,
    two_sided_directions,
)
from comnivore.nuisances.given import column_nuisances, environment_nuisance, own_nuisances
from comnivore.nuisances.nuisance import Nuisance

_LEAST_STRENGTH = 0.15


def line_up(
    training: TrainingSet,
    settings: Settings,
    task: Task,
    candidates: Candidates,
    nodes: Sequence[Nodes],
) -> list[Suspect]:
    """The nuisances that the user named, and the others that go with the label."""
    nuisances = [
        *column_nuisances(training),
        *candidates.nuisances,
        *own_nuisances(settings.nuisance_sources, training),
        *_directions(training, task, candidates, nodes, settings.seed),
    ]
    if training.environments is not None:
        nuisances.insert(0, environment_nuisance(training.environments, task.y))
    avoided = {name.strip().casefold() for name in settings.avoid}
    suspects = []
    for nuisance in nuisances:
        named = nuisance.named or nuisance.name.casefold() in avoided
        suspect = Suspect.of(replace(nuisance, named=named), task)
        if named or suspect.strength(task.y) >= _LEAST_STRENGTH:
            suspects.append(candidates.describe(_insisted(suspect)))
    return [suspect for suspect in suspects if suspect is not None]


def _insisted(suspect: Suspect) -> Suspect:
    """An environment that goes with the label is a shortcut on the user's word."""
    if suspect.nuisance.source != "environment":
        return suspect
    return replace(suspect, nuisance=replace(suspect.nuisance, named=True))


def _directions(
    training: TrainingSet, task: Task, candidates: Candidates, nodes: Sequence[Nodes], seed: int
) -> list[Nuisance]:
    found: list[Nuisance] = []
    for features, each in zip(candidates.searched, nodes, strict=True):
        directions = two_sided_directions(features, task.y, each)
        if training.environments is not None and len(each):
            sites = training.environments.cat.codes.to_numpy()
            directions = np.c_[directions, moving_directions(features, task.y, sites, seed)]
        found += direction_nuisances(features, directions, first_number=len(found) + 1)
    return found
