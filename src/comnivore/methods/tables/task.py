"""The labels, weights and folds that every end model of a table is tuned on."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from comnivore.arrays import Floats, Ints

_SMALLEST_PROBABILITY = 1e-6


@dataclass(frozen=True)
class Task:
    """`classes` counts the classes, and is 0 for regression."""

    y: NDArray[Any]
    classes: int
    weights: Floats
    folds: Ints
    seed: int

    def splits(self) -> Iterator[tuple[Ints, Ints]]:
        """The rows to fit on and the rows to hold out. A lone unit has to serve as both."""
        for fold in np.unique(self.folds):
            inside, outside = np.flatnonzero(self.folds != fold), np.flatnonzero(self.folds == fold)
            yield (inside if len(inside) else outside), outside

    def loss(self, predicted: Floats) -> float:
        return mean_loss(self.y, predicted, self.weights)

    def blank(self) -> Floats:
        """Room for one prediction a row."""
        return np.empty((len(self.y), self.classes) if self.classes else len(self.y))


def mean_loss(y: NDArray[Any], predicted: Floats, weights: Floats | None = None) -> float:
    """The log loss of probabilities, or the squared error of values."""
    if predicted.ndim == 1:
        return float(np.average((predicted - y) ** 2, weights=weights))
    right = np.maximum(predicted[np.arange(len(y)), y], _SMALLEST_PROBABILITY)
    return float(-np.average(np.log(right), weights=weights))
