"""The labels, weights and folds that every end model of a table is tuned on."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import entropy

from comnivore.arrays import Floats, Ints
from comnivore.data.folds import assign_folds
from comnivore.data.training_set import TrainingSet

_ROWS_FOR_FEWER_FOLDS = 10_000
_SMALLEST_PROBABILITY = 1e-6


@dataclass(frozen=True)
class Task:
    """`classes` counts the classes, and is 0 for regression."""

    y: NDArray[Any]
    classes: int
    weights: Floats
    folds: Ints
    seed: int

    @classmethod
    def of(cls, training: TrainingSet, seed: int, strata: Ints | None = None) -> "Task":
        """Equal weights, and folds that spread the `strata`, or else the classes."""
        rows = len(training)
        if strata is None:
            strata = training.y if training.classes else np.zeros(rows, dtype=int)
        folds = assign_folds(strata, training.units, seed, 3 if rows > _ROWS_FOR_FEWER_FOLDS else 5)
        return cls(training.y, len(training.classes), np.ones(rows), folds, seed)

    def splits(self) -> Iterator[tuple[Ints, Ints]]:
        """The rows to fit on and the rows to hold out. A lone unit has to serve as both."""
        for fold in np.unique(self.folds):
            inside, outside = np.flatnonzero(self.folds != fold), np.flatnonzero(self.folds == fold)
            yield (inside if len(inside) else outside), outside

    def loss(self, predicted: Floats) -> float:
        return mean_loss(self.y, predicted, self.weights)

    def loss_of_guessing(self) -> float:
        """The loss of one prediction for all rows."""
        if not self.classes:
            return float(self.y.var())
        return float(entropy(np.bincount(self.y)))

    def blank(self) -> Floats:
        """Room for one prediction a row."""
        return np.empty((len(self.y), self.classes) if self.classes else len(self.y))


def mean_loss(y: NDArray[Any], predicted: Floats, weights: Floats | None = None) -> float:
    """The log loss of probabilities, or the squared error of values."""
    if predicted.ndim == 1:
        return float(np.average((predicted - y) ** 2, weights=weights))
    right = np.maximum(predicted[np.arange(len(y)), y], _SMALLEST_PROBABILITY)
    return float(-np.average(np.log(right), weights=weights))
