"""The chosen design, fitted on every row."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from comnivore.arrays import Floats, Ints
from comnivore.encoders.workers import map_blocks
from comnivore.end_models.calibration import calibrate
from comnivore.end_models.linear import LinearModel
from comnivore.end_models.model import EndModel
from comnivore.end_models.ridge import held_out_scores
from comnivore.end_models.spaces import Space
from comnivore.end_models.trials import RidgeTrials, corrected, gather_ridge
from comnivore.features.candidate_sets import Features
from comnivore.training.goal import Goal
from comnivore.training.ridge_search import RidgeSettings

_ROWS_PER_LANDMARK = 16
_MOST_LANDMARKS = 3072
# Rows times landmarks squared: about half a minute of one core.
_MOST_KERNEL_WORK = 5e11


def refit(
    sets: Mapping[str, Features], trials: RidgeTrials, goal: Goal, settings: RidgeSettings
) -> tuple[EndModel, Floats]:
    """The end model and its held-out predictions. Rows are read in blocks, twice."""
    task, design = goal.task, settings.design
    space = _for_all_rows(trials.space(design)[0], sets, len(task))

    read = partial(space.read, sets)

    def expand(rows: Ints) -> Floats:
        return space.lift(read(rows))

    regression = gather_ridge(expand, design, task, goal.remedy, map_blocks)
    by_fold = np.stack([regression.solve(ridge) for ridge in settings.ridges], axis=1)
    raw = zip(
        settings.ridges, held_out_scores(read, by_fold, task.folds, space.scores), strict=True
    )
    fits = (
        corrected(each, regression.solve_whole(r), design, task, goal.remedy) for r, each in raw
    )
    scores, whole = (np.mean(each, axis=0) for each in zip(*fits, strict=True))
    if task.numbers is None:
        calibration = calibrate(scores, task.y, goal.weights)
        scale, held_out = calibration.scale, calibration.probabilities(scores)
        head = LinearModel(
            scale * whole[:-1], scale * whole[-1] + np.asarray(calibration.offsets), "softmax"
        )
    else:
        mean, scale = task.numbers.mean(), task.numbers.std()
        held_out = task.values_of(scores)
        head = LinearModel(scale * whole[:-1, 0], mean + scale * whole[-1], "identity")
    return space.end_model(head), held_out


def _for_all_rows(space: Space, sets: Mapping[str, Features], rows: int) -> Space:
    """More rows can pin down more landmarks than the sample that the design was chosen on."""
    most = min(_MOST_LANDMARKS, space.most_landmarks)
    count = int(min(rows / _ROWS_PER_LANDMARK, most, (_MOST_KERNEL_WORK / rows) ** 0.5))
    if space.landmarks is None or count < 1.5 * len(space.landmarks):
        return space
    sample = np.linspace(0, rows - 1, 8 * count).astype(np.intp)
    return space.with_landmarks(space.read(sets, sample), count, seed=0)
