"""Weighted ridge regression for every fold at once.

One matrix of second moments per fold holds all that is needed, so rows are read once, in blocks,
and each further setting costs one small solve.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
from scipy import linalg

from comnivore.arrays import Floats, Ints

BLOCK_ROWS = 4096
# The moments are summed in single precision, so a smaller ridge would be lost in their rounding.
_ROUNDING = 5e-7


def in_blocks(rows: Ints) -> list[Ints]:
    """Consecutive runs of `rows`, each small enough to expand in memory."""
    return [rows[start : start + BLOCK_ROWS] for start in range(0, len(rows), BLOCK_ROWS)]


@dataclass(frozen=True)
class Moments:
    """Weighted second moments of [features, targets, 1]."""

    matrix: Floats
    features: int

    @cached_property
    def _statistics(self) -> tuple[Floats, Floats]:
        total = self.matrix[-1, -1]
        mean = self.matrix[-1, :-1] / total
        return mean, self.matrix[:-1, :-1] / total - np.outer(mean, mean)

    def solve(self, ridge: float) -> Floats:
        """Coefficients of shape (features + 1, targets); the last is the bias.

        They minimise the mean squared error, plus `ridge` times their squared length.
        """
        d, (mean, covariance) = self.features, self._statistics
        system = covariance[:d, :d].copy().T
        system[np.diag_indices(d)] += max(ridge, _ROUNDING * system.trace())
        factor = linalg.cho_factor(system, overwrite_a=True, check_finite=False)
        weights = linalg.cho_solve(factor, covariance[:d, d:], check_finite=False)
        return np.vstack([weights, mean[d:] - mean[:d] @ weights])


def block_moments(block: tuple[Floats, Floats, Floats]) -> Floats:
    """The sum over a block of rows of each one's weighted outer product."""
    features, targets, weights = block
    stacked = np.hstack([features, targets, np.ones((len(targets), 1))], dtype=np.float32)
    stacked *= np.sqrt(weights, dtype=np.float32)[:, None]
    return stacked.T @ stacked


@dataclass(frozen=True)
class FoldedRidge:
    """The moments of all rows, and of all rows but each fold's."""

    whole: Moments
    without_fold: list[Moments]
    effective_rows: float
    """Uneven weights make the rows count for fewer, so the same ridge must hold them tighter."""

    @classmethod
    def gather(
        cls,
        expand: Callable[[Ints], Floats],
        targets: Floats,
        weights: Floats,
        folds: Ints,
        mapper: Callable[..., Iterable[Floats]] = map,
    ) -> "FoldedRidge":
        """`expand` gives the features of the rows whose indices it is passed."""
        blocks = [b for fold in np.unique(folds) for b in in_blocks(np.flatnonzero(folds == fold))]
        moments = mapper(block_moments, ((expand(b), targets[b], weights[b]) for b in blocks))
        sums: dict[int, Floats] = {}
        for block, moment in zip(blocks, moments, strict=True):
            sums[folds[block[0]]] = np.add(moment, sums.get(folds[block[0]], 0), dtype=np.float64)
        matrix = reduce(np.add, sums.values())
        width = len(matrix) - targets.shape[1] - 1
        without_fold = [Moments(matrix - fold, width) for fold in sums.values()]
        return cls(Moments(matrix, width), without_fold, effective_rows(weights))

    def solve(self, ridge: float) -> Floats:
        """Coefficients of shape (folds, features + 1, targets)."""
        ridge /= self.effective_rows
        return np.array([each.solve(ridge) for each in self.without_fold], np.float32)

    def solve_whole(self, ridge: float) -> Floats:
        """Coefficients of shape (features + 1, targets), from all rows."""
        return self.whole.solve(ridge / self.effective_rows)


def effective_rows(weights: Floats) -> float:
    """How many rows of equal weight would give a mean as exactly."""
    return float(weights.sum() ** 2 / (weights @ weights))


def linear_scores(features: Floats, coefficients: Floats) -> Floats:
    return np.asarray(features @ coefficients[:-1] + coefficients[-1])


def held_out_scores(
    expand: Callable[[Ints], Floats],
    coefficients: Floats,
    folds: Ints,
    score: Callable[[Floats, Floats], Floats] = linear_scores,
) -> Floats:
    """Each row scored by the coefficients that did not see its fold: (settings, n, targets)."""
    _, settings, _, targets = coefficients.shape
    scores = np.empty((settings, len(folds), targets), dtype=np.float32)
    for fold, solutions in enumerate(coefficients):
        weights = np.hstack(list(solutions))
        for block in in_blocks(np.flatnonzero(folds == fold)):
            flat = score(expand(block), weights)
            scores[:, block] = flat.reshape(len(block), settings, targets).swapaxes(0, 1)
    return scores
