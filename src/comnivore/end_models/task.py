"""The label as end models see it, for classes and numbers alike."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from comnivore.arrays import Floats, Ints
from comnivore.data.folds import assign_folds
from comnivore.data.training_set import TrainingSet

_BANDS = ("low", "middle", "high")
_LEAST_FOLDS = 3


@dataclass(frozen=True)
class Task:
    """A number is cut into bands, which stand for classes wherever groups are needed."""

    label: str
    y: Ints
    classes: tuple[str, ...]
    units: Ints
    folds: Ints
    numbers: Floats | None = None
    given_weights: Floats | None = None
    """The user's weights of the rows, times those of their classes."""
    has_class_weights: bool = False

    @classmethod
    def of(cls, training: TrainingSet, seed: int) -> "Task":
        if training.classes:
            y, classes, numbers = training.y, training.classes, None
        else:
            bands = in_bands(training.y)
            y, numbers = bands.codes.astype(np.intp), training.y
            classes = tuple(bands.categories)
        return cls(
            training.label,
            y,
            classes,
            training.units,
            assign_folds(y, training.units, seed),
            numbers,
            training.weights,
            training.class_weights is not None,
        )

    def __len__(self) -> int:
        return len(self.y)

    @property
    def labels(self) -> NDArray[Any]:
        return self.y if self.numbers is None else self.numbers

    @property
    def weights(self) -> Floats:
        """How much the user says that each row counts, with a mean of 1."""
        given = np.ones(len(self)) if self.given_weights is None else self.given_weights
        return np.asarray(given / given.mean())

    def weighted(self, balancing: Floats) -> Floats:
        """Weights that balance groups, times the user's.

        Balancing evens out the classes, which class weights would then tilt a second time. So
        where there are any, they alone set each class's total.
        """
        weights = balancing * self.weights
        if self.has_class_weights:
            weights *= np.bincount(self.y, self.weights)[self.y]
            weights /= np.bincount(self.y, balancing * self.weights)[self.y]
        return np.asarray(weights / weights.mean())

    @property
    def targets(self) -> Floats:
        """What the end model regresses on: an indicator a class, or the standardised number."""
        return self.targets_for(self.labels)

    def targets_for(self, labels: NDArray[Any]) -> Floats:
        if self.numbers is None:
            return np.asarray(np.eye(len(self.classes), dtype=np.float32)[labels])
        return np.asarray((labels - self.numbers.mean()) / (self.numbers.std() or 1))[:, None]

    def values_of(self, scores: Floats) -> Floats:
        """A regression's scores, in the label's own unit."""
        return np.asarray(self.labels.mean() + self.labels.std() * scores[:, 0])

    def squared_errors(self, predictions: Floats, labels: NDArray[Any]) -> Floats:
        """Of each row's probabilities, or of its standardised value."""
        predicted = predictions if self.numbers is None else self.targets_for(predictions)
        return np.asarray(((predicted - self.targets_for(labels)) ** 2).sum(axis=1))

    def take(self, rows: Ints) -> "Task":
        return replace(
            self,
            y=self.y[rows],
            units=self.units[rows],
            folds=self.folds[rows],
            numbers=None if self.numbers is None else self.numbers[rows],
            given_weights=self.weights[rows],
        )

    def across(self, environments: Ints) -> "Task":
        """With whole environments as folds, unless that leaves too little to learn from."""
        folds = assign_folds(np.zeros(len(self), np.intp), environments, seed=0)
        folds_of_class = pd.Series(folds).groupby(self.y).nunique()
        return replace(self, folds=folds) if folds_of_class.min() >= _LEAST_FOLDS else self

    def as_classes(self) -> "Task":
        return replace(self, numbers=None)


def in_bands(values: Floats) -> pd.Categorical:
    """Low, middle and high thirds, or fewer bands where values tie."""
    cuts = np.unique(np.nanquantile(values, [1 / 3, 2 / 3]))
    bands = np.searchsorted(cuts, values, side="left" if cuts[-1] < np.nanmax(values) else "right")
    names = _BANDS if len(np.unique(bands)) > 2 else _BANDS[::2]
    return pd.Categorical.from_codes(np.unique(bands, return_inverse=True)[1], names)
