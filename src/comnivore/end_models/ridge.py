"""Weighted ridge regression for every fold at once, with a penalty on following a nuisance.

One matrix of second moments per fold holds all that is needed, so rows are read once, in blocks,
and each further setting costs one small solve.
"""

from collections.abc import Callable, Iterable, Sequence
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
    """Weighted second moments of [features, targets, nuisances, 1]."""

    matrix: Floats
    features: int
    targets: int

    def __sub__(self, other: "Moments") -> "Moments":
        return Moments(self.matrix - other.matrix, self.features, self.targets)

    @cached_property
    def _statistics(self) -> tuple[Floats, Floats, Floats]:
        """The means, the covariance, and the features' covariance with the nuisances."""
        total = self.matrix[-1, -1]
        mean = self.matrix[-1, :-1] / total
        covariance = self.matrix[:-1, :-1] / total - np.outer(mean, mean)
        return mean, covariance, _partial_covariance(covariance, self.features, self.targets)

    def solve(self, ridge: float, penalties: Sequence[float]) -> list[Floats]:
        """Coefficients of shape (features + 1, targets) for each penalty; the last is the bias.

        They minimise the mean squared error, plus `ridge` times their squared length, plus the
        penalty times the variance of the scores that the nuisances explain given the targets.
        """
        d, t = self.features, self.targets
        mean, covariance, leak = self._statistics
        system = covariance[:d, :d].copy().T
        system[np.diag_indices(d)] += max(ridge, _ROUNDING * system.trace())
        solved = linalg.cho_solve(
            linalg.cho_factor(system, overwrite_a=True, check_finite=False),
            np.hstack([covariance[:d, d : d + t], leak]),
            check_finite=False,
        )
        plain, pull = solved[:, :t], solved[:, t:]
        solutions = []
        for penalty in penalties:
            # The penalty has low rank, so Woodbury's identity reuses the factorisation.
            inner = np.eye(leak.shape[1]) + penalty * leak.T @ pull
            weights = plain - penalty * pull @ np.linalg.solve(inner, leak.T @ plain)
            solutions.append(np.vstack([weights, mean[d : d + t] - mean[:d] @ weights]))
        return solutions


def _partial_covariance(covariance: Floats, d: int, t: int) -> Floats:
    """Of the features with the whitened nuisances, once the targets are accounted for."""
    targets, nuisances = slice(d, d + t), slice(d + t, None)
    slopes = np.linalg.pinv(covariance[targets, targets], 1e-6) @ covariance[targets, nuisances]
    partial = covariance[:, nuisances] - covariance[:, targets] @ slopes
    variances, axes = np.linalg.eigh(partial[nuisances])
    # A nuisance that the targets fix completely leaves only rounding errors to penalise.
    varies = variances > 1e-4 * np.diag(covariance)[nuisances].max(initial=0)
    return np.asarray(partial[:d] @ (axes[:, varies] / np.sqrt(variances[varies])))


def block_moments(block: tuple[Floats, Floats, Floats]) -> Floats:
    """The sum over a block of rows of each one's weighted outer product."""
    features, rest, weights = block
    stacked = np.hstack([features, rest, np.ones((len(rest), 1))], dtype=np.float32)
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
        nuisances: Floats,
        weights: Floats,
        folds: Ints,
        mapper: Callable[..., Iterable[Floats]] = map,
    ) -> "FoldedRidge":
        """`expand` gives the features of the rows whose indices it is passed."""
        rest = np.hstack([targets, nuisances], dtype=np.float32)
        blocks = [b for fold in np.unique(folds) for b in in_blocks(np.flatnonzero(folds == fold))]
        moments = mapper(block_moments, ((expand(b), rest[b], weights[b]) for b in blocks))
        sums: dict[int, Floats] = {}
        for block, moment in zip(blocks, moments, strict=True):
            sums[folds[block[0]]] = np.add(moment, sums.get(folds[block[0]], 0), dtype=np.float64)
        matrix = reduce(np.add, sums.values())
        shape = len(matrix) - rest.shape[1] - 1, targets.shape[1]
        whole = Moments(matrix, *shape)
        effective = float(weights.sum() ** 2 / (weights @ weights))
        return cls(whole, [whole - Moments(fold, *shape) for fold in sums.values()], effective)

    def solve(self, ridge: float, penalties: Sequence[float]) -> Floats:
        """Coefficients of shape (folds, penalties, features + 1, targets)."""
        ridge /= self.effective_rows
        return np.array([each.solve(ridge, penalties) for each in self.without_fold], np.float32)

    def solve_whole(self, ridge: float, penalty: float) -> Floats:
        """Coefficients of shape (features + 1, targets), from all rows."""
        return self.whole.solve(ridge / self.effective_rows, [penalty])[0]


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
