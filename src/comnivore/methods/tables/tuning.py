"""Choosing between trees, a linear model and their average, on given columns."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache
from math import log

import numpy as np
from scipy import optimize

from comnivore.arrays import Floats
from comnivore.candidates.table import CELLS, DENSE, TableFeatures
from comnivore.data.training_set import TrainingSet
from comnivore.end_models.boosted import Blend, BoostedTrees, sharpen
from comnivore.end_models.linear import LinearModel
from comnivore.methods.model import Model
from comnivore.methods.tables.linear import tune_linear
from comnivore.methods.tables.task import Task, mean_loss
from comnivore.methods.tables.trees import can_grow_trees, tune_trees

_SHARPNESS_RANGE = (0.25, 3.0)

_FitTrees = Callable[[], BoostedTrees] | None
_FitLinear = Callable[[], LinearModel] | None


@dataclass(frozen=True)
class Candidate:
    """A calibrated end model with its held-out predictions, not yet fitted to all rows."""

    name: str
    features: TableFeatures
    held_out: Floats
    loss: float
    sharpness: float
    fit_trees: _FitTrees
    fit_linear: _FitLinear

    def fit(self) -> Model:
        trees = self.fit_trees() if self.fit_trees else None
        linear = self.fit_linear() if self.fit_linear else None
        sets = [name for name, member in ((CELLS, trees), (DENSE, linear)) if member]
        return Model(self.features.only(sets), Blend(trees, linear, self.sharpness))


def tune_end_models(
    features: TableFeatures, training: TrainingSet, task: Task, filled: Collection[str] = ()
) -> list[Candidate]:
    """Every end model on these columns, the best first.

    The best has the least loss out of fold, or on the validation rows if the user gave any.
    No model learns from which cells are missing in the columns `filled`.
    """
    disguised = _disguise_gaps(features, training, filled, task.seed) if filled else None
    features = features.filling(filled)
    sets = features.only([CELLS, DENSE]).transform(training.inputs.rows)
    linear, fit_linear = tune_linear(sets[DENSE], task)
    fit_linear = cache(fit_linear)  # Candidates share their members.
    options: list[tuple[str, Floats, _FitTrees, _FitLinear]] = [
        ("linear model", linear, None, fit_linear)
    ]
    if can_grow_trees(task):
        trees, fit_trees = tune_trees(sets[CELLS], disguised, features.categorical_positions, task)
        fit_trees = cache(fit_trees)
        options += [
            ("boosted trees", trees, fit_trees, None),
            ("average of trees and a linear model", (trees + linear) / 2, fit_trees, fit_linear),
        ]
    candidates = []
    for name, predicted, own_trees, own_linear in options:
        sharpness = _calibrate(predicted, task)
        held_out = sharpen(predicted, sharpness)
        loss = task.loss(held_out)
        candidates.append(
            Candidate(name, features, held_out, loss, sharpness, own_trees, own_linear)
        )
    if (given := training.validation) is not None:
        return sorted(candidates, key=lambda c: mean_loss(given.y, c.fit().predict(given.inputs)))
    return sorted(candidates, key=lambda candidate: candidate.loss)


def _disguise_gaps(
    features: TableFeatures, training: TrainingSet, filled: Collection[str], seed: int
) -> Floats:
    """Known values, drawn at random, in the missing cells. Trees would find a pile at the mean."""
    rng = np.random.default_rng(seed)
    cells: Floats = features.only([CELLS]).transform(training.inputs.rows)[CELLS]
    for name in filled:
        column = cells[:, features.names.index(name)]
        gaps = np.isnan(column)
        column[gaps] = rng.choice(column[~gaps], gaps.sum()) if not gaps.all() else 0
    return cells


def _calibrate(predicted: Floats, task: Task) -> float:
    if not task.classes:
        return 1.0

    def loss(sharpness: float) -> float:
        # The second term holds a small sample near the probabilities as they are.
        return task.loss(sharpen(predicted, sharpness)) + 5 * log(sharpness) ** 2 / len(task.y)

    found = optimize.minimize_scalar(loss, bounds=_SHARPNESS_RANGE, options={"xatol": 0.01})
    return float(found.x)
