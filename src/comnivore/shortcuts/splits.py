"""Hidden splits: two kinds of row that no column names, found with no hint.

Each guess at a split is refined into the nearest mixture of two sides. The guesses are the classes
themselves, since a shortcut mostly agrees with them, and the directions that split the rows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from comnivore.arrays import Bools, Floats, Ints
from comnivore.end_models.task import Task
from comnivore.features.scaling import principal_axes
from comnivore.shortcuts.mixture import fit_mixture
from comnivore.shortcuts.sides import split_in_two

_COMPONENTS = 64
_ROWS_PER_COMPONENT = 8
_MOST_CLASSES_TRIED = 10
_TRUST_IN_A_GUESS = 0.9
_SAME = 0.9
_FEWEST_ROWS = 10


@dataclass(frozen=True)
class Split:
    """Arrays have one entry a row."""

    sides: Bools
    positions: Floats
    """By a mixture that did not see the row. The sides' centres are at -1 and 1."""
    separation: float


def find_splits(points: Floats, task: Task, sample: Ints, directions: Floats) -> list[Split]:
    """`points` are principal components, and the columns of `directions` are weights on them."""
    width = min(_COMPONENTS, len(sample) // _ROWS_PER_COMPONENT)
    y, classes, found = task.y[sample], len(task.classes), list[Split]()
    for guess, hint in _guesses(points, task, directions) if width else ():
        # A faint mark may lie outside the leading components, so its direction joins them.
        white = _whitened(np.column_stack([points[:, :width], *hint]), sample)
        start = np.where(guess[sample], _TRUST_IN_A_GUESS, 1 - _TRUST_IN_A_GUESS)
        mixture = fit_mixture(white[sample], y, classes, start)
        sides = mixture.sides(white, task.y) > 0.5
        if min(sides.sum(), (~sides).sum()) >= _FEWEST_ROWS and _is_new(sides, found, task.y):
            positions = mixture.positions(white, task.y)
            positions[sample] = _held_out(white[sample], task.take(sample), sides[sample])
            found.append(Split(sides, positions, mixture.separation))
    return found


def _guesses(
    points: Floats, task: Task, directions: Floats
) -> Iterator[tuple[Bools, Sequence[Floats]]]:
    if len(task.classes) <= _MOST_CLASSES_TRIED:
        for each in range(len(task.classes) == 2, len(task.classes)):
            yield task.y == each, ()
    for values in (points @ directions).T:
        yield split_in_two(values), (values,)


def _is_new(sides: Bools, found: Sequence[Split], y: Ints) -> bool:
    """Splits that both follow the label agree on most rows, so they are compared within classes."""

    def within(values: Bools) -> Floats:
        left = values - (np.bincount(y, values) / np.maximum(np.bincount(y), 1))[y]
        return np.asarray(left / (np.linalg.norm(left) + 1e-12))

    own = within(sides)
    return bool(own.any()) and all(abs(own @ within(each.sides)) < _SAME for each in found)


def _held_out(points: Floats, task: Task, sides: Bools) -> Floats:
    positions = np.zeros(len(task))
    for fold in np.unique(task.folds):
        seen = np.flatnonzero(task.folds != fold)
        white, new = _whitened(points, seen), task.folds == fold
        mixture = fit_mixture(white[seen], task.y[seen], len(task.classes), 1.0 * sides[seen])
        positions[new] = mixture.positions(white[new], task.y[new])
    return positions


def _whitened(points: Floats, rows: Ints) -> Floats:
    """So that these rows are centred, and have the identity as their covariance."""
    centred = points.astype(float) - points[rows].mean(axis=0, dtype=float)
    variances, axes = principal_axes(centred[rows], points.shape[1])
    return np.asarray(centred @ (axes / np.sqrt(variances)))
