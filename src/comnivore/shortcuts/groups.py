"""Groups of label by shortcut, and the weights that balance them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from comnivore.arrays import Floats, Ints
from comnivore.end_models.task import Task
from comnivore.shortcuts.suspects import Suspect

# A group of a few rows cannot carry a full share of the weight.
_PRIOR_ROWS = 5
# Spread over the classes. Training on so few is noisier still than scoring on them; the correction
# and the calibration make up the balance that this gives away.
_TRAINING_PRIOR_ROWS = 80
_RAKING_ROUNDS = 10
_SMALLEST_GROUP = 12
_RARE = "all rare exceptions"


def balancing_weights(
    task: Task, suspects: Sequence[Suspect] = (), prior_rows: float = _PRIOR_ROWS
) -> Floats:
    """Weights with a mean of 1 that even out the classes, and each suspect's sides within them.

    Several suspects are balanced in turn, by raking: their joint groups would be too small.
    """
    y, weights = task.y, np.ones(len(task))
    margins = [_cross(y, suspect.sides.codes) for suspect in suspects]
    if margins:
        # One patient with fifteen films must not stand for a whole rare group.
        together = _cross(task.units, *margins)
        weights /= np.sqrt(np.bincount(together)[together])
    for _ in range(_RAKING_ROUNDS if len(margins) > 1 else 1):
        for cells in margins:
            sizes = np.bincount(cells)
            weights *= (sizes / (sizes + prior_rows) / np.bincount(cells, weights))[cells]
        weights /= np.bincount(y, weights)[y]
    return np.asarray(weights / weights.mean())


def training_weights(task: Task, suspects: Sequence[Suspect]) -> Floats:
    prior_rows = max(_TRAINING_PRIOR_ROWS / len(task.classes), _PRIOR_ROWS)
    return task.weighted(balancing_weights(task, suspects, prior_rows))


def name_groups(task: Task, suspects: Sequence[Suspect]) -> pd.Categorical:
    """Label by every suspect's side. Groups too small to score are pooled into one."""
    cells = _cross(task.y, *(suspect.sides.codes for suspect in suspects))
    _, first_rows, sizes = np.unique(cells, return_index=True, return_counts=True)
    names = np.array([_name(task, suspects, row) for row in first_rows], dtype=object)
    if (sizes < _SMALLEST_GROUP).sum() > 1 and suspects:
        names[sizes < _SMALLEST_GROUP] = _RARE
    codes, distinct = pd.factorize(names)
    return pd.Categorical.from_codes(codes[cells], distinct)


def _name(task: Task, suspects: Sequence[Suspect], row: int) -> str:
    named = [(suspect.nuisance.name, suspect.sides[row]) for suspect in suspects]
    # A name such as "woman / man" only repeats its sides.
    sides = [side if " / " in name else f"{name}={side}" for name, side in named]
    return ", ".join([f"{task.label}={task.classes[task.y[row]]}", *sides])


def _cross(*codes: Ints) -> Ints:
    cells = np.zeros(len(codes[0]), dtype=np.intp)
    for each in codes:
        cells = np.unique(cells * (int(each.max()) + 2) + each, return_inverse=True)[1]
    return cells
