"""The chosen design, fitted on every row."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from comnivore.arrays import Floats, Ints
from comnivore.candidates.featurizer import Features
from comnivore.candidates.workers import map_blocks
from comnivore.end_models.calibration import calibrate
from comnivore.end_models.end_model import EndModel
from comnivore.end_models.linear import LinearModel
from comnivore.end_models.ridge import held_out_scores
from comnivore.methods.robust.choice import Choice, Goal
from comnivore.methods.robust.spaces import Space
from comnivore.methods.robust.trials import Bench, gather_ridge

_ROWS_PER_LANDMARK = 16
_MOST_LANDMARKS = 3072
# Rows times landmarks squared: about half a minute of one core.
_MOST_KERNEL_WORK = 5e11


@dataclass(frozen=True)
class Refit:
    """An end model, with its held-out prediction for each training row."""

    end_model: EndModel
    held_out: Floats


def refit(sets: Mapping[str, Features], bench: Bench, goal: Goal, choice: Choice) -> Refit:
    """Rows are read in blocks, twice: once for the moments and once for held-out scores."""
    task, design = goal.task, choice.best.design
    space = _for_all_rows(bench.space(design)[0], sets, len(task))

    read = partial(space.read, sets)

    def expand(rows: Ints) -> Floats:
        return space.lift(read(rows))

    ridge = gather_ridge(expand, design, task, goal.shortcuts, map_blocks)
    by_fold = np.mean([ridge.solve(t.ridge, [t.penalty]) for t in choice.averaged], axis=0)
    whole = np.mean([ridge.solve_whole(t.ridge, t.penalty) for t in choice.averaged], axis=0)
    (scores,) = held_out_scores(read, by_fold, task.folds, space.scores)
    if task.numbers is None:
        calibration = calibrate(scores, task.y, goal.weights)
        scale, held_out = calibration.scale, calibration.probabilities(scores)
        head = LinearModel(scale * whole[:-1], scale * whole[-1] + calibration.offsets, "softmax")
    else:
        mean, scale = task.numbers.mean(), task.numbers.std()
        held_out = mean + scale * scores[:, 0]
        head = LinearModel(scale * whole[:-1, 0], mean + scale * whole[-1], "identity")
    return Refit(space.end_model(head), held_out)


def _for_all_rows(space: Space, sets: Mapping[str, Features], rows: int) -> Space:
    """More rows can pin down more landmarks than the sample that the design was chosen on."""
    count = int(min(rows / _ROWS_PER_LANDMARK, _MOST_LANDMARKS, (_MOST_KERNEL_WORK / rows) ** 0.5))
    if space.landmarks is None or count < 1.5 * len(space.landmarks):
        return space
    sample = np.linspace(0, rows - 1, 8 * count).astype(np.intp)
    return space.with_landmarks(space.read(sets, sample), count, seed=0)
