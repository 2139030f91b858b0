"""What a model is for, and so how its held-out rows are scored."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from comnivore.arrays import Floats, Ints
from comnivore.end_models.calibration import calibrate
from comnivore.end_models.task import Task
from comnivore.end_models.trials import Remedy
from comnivore.shortcuts.groups import balancing_weights, name_groups, training_weights
from comnivore.shortcuts.suspects import Suspect

# Keeps the luck of a tiny group from deciding.
_PRIOR_ROWS = 20


@dataclass(frozen=True)
class Goal:
    """The training mix of rows, or else every group of some shortcuts."""

    task: Task
    balanced: tuple[Suspect, ...] = ()
    """Shortcuts with rows on both sides, whose groups count equally."""
    unopposed: tuple[Suspect, ...] = ()
    """Shortcuts that no held-out row can test. They are removed on trust."""

    @property
    def shortcuts(self) -> tuple[Suspect, ...]:
        return *self.balanced, *self.unopposed

    @cached_property
    def weights(self) -> Floats:
        task = self.task
        if not self.shortcuts:
            return task.weights
        return task.weighted(balancing_weights(task, self.balanced))

    @cached_property
    def remedy(self) -> Remedy | None:
        if not self.shortcuts:
            return None
        values = np.hstack([each.values for each in self.shortcuts])
        balance = self.weights if self.task.numbers is None else self.task.weights
        return Remedy(training_weights(self.task, self.balanced), values, balance)

    @cached_property
    def groups(self) -> Ints:
        if not self.shortcuts:
            return np.zeros(len(self.task), np.intp)
        return np.asarray(name_groups(self.task, self.balanced).codes)

    @property
    def needs_weights(self) -> bool:
        """Weights on bands would skew a number, for which the correction is the exact remedy."""
        return bool(self.balanced) and self.task.numbers is None

    def take(self, rows: Ints) -> "Goal":
        kinds = (tuple(s.take(rows) for s in kind) for kind in (self.balanced, self.unopposed))
        return Goal(self.task.take(rows), *kinds)

    def predictor(self, held_out: Floats) -> Callable[[Floats], Floats]:
        """From a ridge's scores to calibrated probabilities, or to values."""
        if self.task.numbers is not None:
            return self.task.values_of
        return calibrate(held_out, self.task.y, self.weights).probabilities

    def predictions(self, held_out: Floats) -> Floats:
        return self.predictor(held_out)(held_out)

    def loss(self, predictions: Floats) -> float:
        """Squared error, half in the average group and half in the worst.

        Worst-group accuracy itself moves in steps of one rare row: too coarse to choose by.
        """
        errors = self.task.squared_errors(predictions, self.task.labels)
        average, sizes = np.average(errors, weights=self.weights), np.bincount(self.groups)
        given = self.task.weights
        means = np.bincount(self.groups, given * errors) / np.bincount(self.groups, given)
        shrunk = (sizes * means + _PRIOR_ROWS * average) / (sizes + _PRIOR_ROWS)
        return float(average + shrunk.max()) / 2
