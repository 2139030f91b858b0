"""The ridge regression of `ridge.py` for word counts, which are too wide for a matrix of moments.

Conjugate gradients solve for every fold, target and nuisance at once, in time that is linear in
the number of words read.
"""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from scipy import sparse

from comnivore.arrays import Floats, Ints

# Of the residual, as a share of the target's length. A smaller one changes hardly a prediction.
_TOLERANCE = 1e-2
_MOST_STEPS = 100


class SparseRidge:
    """Answers as `FoldedRidge` does."""

    def __init__(
        self,
        features: sparse.csr_array,
        targets: Floats,
        nuisances: Floats,
        weights: Floats,
        folds: Ints,
    ) -> None:
        # An embedding beside the counts is multiplied far faster as a dense matrix.
        filled = np.bincount(features.indices, minlength=features.shape[1]) > len(folds) / 2
        self._filled = np.flatnonzero(filled)
        self._dense = features[:, self._filled].toarray()
        self._sparse = features.copy()
        self._sparse.data[filled[features.indices]] = 0
        self._sparse.eliminate_zeros()
        self._targets, self._nuisances = targets, nuisances
        self._weights = {
            "folds": weights[:, None] * (folds[:, None] != np.unique(folds)),
            "whole": weights[:, None],
        }
        self._effective_rows = float(weights.sum() ** 2 / (weights @ weights))
        self._unpenalised = cache(self._fit)

    def solve(self, ridge: float, penalties: Sequence[float]) -> Floats:
        """Coefficients of shape (folds, penalties, features + 1, targets)."""
        return self._penalised("folds", ridge, penalties)

    def solve_whole(self, ridge: float, penalty: float) -> Floats:
        """Coefficients of shape (features + 1, targets), from all rows."""
        return np.asarray(self._penalised("whole", ridge, [penalty])[0, 0])

    def _penalised(self, rows: str, ridge: float, penalties: Sequence[float]) -> Floats:
        """Woodbury's identity: take away some of the fits to the nuisances."""
        coefficients, leaks, means = self._unpenalised(rows, ridge)
        t, solutions = self._targets.shape[1], []
        for penalty in penalties:
            inner = np.eye(leaks.shape[1], dtype=np.float32) + penalty * leaks[..., t:]
            taken = penalty * np.linalg.solve(inner, leaks[..., :t])
            solution = coefficients[..., :t] - coefficients[..., t:] @ taken
            solution[:, -1] += means
            solutions.append(solution)
        return np.stack(solutions, axis=1)

    def _fit(self, rows: str, ridge: float) -> tuple[Floats, Floats, Floats]:
        """Fits to the centred targets and nuisances, how they covary with those, and the means."""
        shares = self._weights[rows] / self._weights[rows].sum(axis=0)
        wanted = np.stack([self._centred(each) for each in shares.T], axis=1)
        roots = np.sqrt(shares, dtype=np.float32)[..., None]
        ridge /= self._effective_rows

        def apply(duals: Floats) -> Floats:
            scores = roots * self._scores(self._sums(roots * duals))
            return np.asarray(scores - roots * _dot(roots, scores) + ridge * duals)

        slopes = self._sums(roots * _conjugate_gradients(apply, roots * wanted))
        scores = self._scores(slopes)
        weighted_nuisances = (roots**2 * wanted)[..., self._targets.shape[1] :]
        return (
            np.concatenate([slopes, -_dot(roots**2, scores)[None]]).swapaxes(0, 1),
            np.einsum("nfk,nfj->fkj", weighted_nuisances, scores),
            shares.T @ self._targets,
        )

    def _centred(self, shares: Floats) -> Floats:
        """The targets, and then what they leave of the nuisances, whitened."""
        targets, nuisances = (each - shares @ each for each in (self._targets, self._nuisances))
        weighted = targets.T * shares
        left = nuisances - targets @ np.linalg.pinv(weighted @ targets, 1e-6) @ weighted @ nuisances
        variances, axes = np.linalg.eigh((left.T * shares) @ left)
        varies = variances > 1e-4 * (shares @ nuisances**2).max(initial=0)
        whitened = left @ axes / np.sqrt(np.where(varies, variances, np.inf))
        return np.hstack([targets, whitened], dtype=np.float32)

    def _scores(self, slopes: Floats) -> Floats:
        flat = slopes.reshape(len(slopes), -1)
        scores = self._sparse @ flat + self._dense @ flat[self._filled]
        return np.asarray(scores.reshape(-1, *slopes.shape[1:]))

    def _sums(self, duals: Floats) -> Floats:
        flat = duals.reshape(len(duals), -1)
        sums = self._sparse.T @ flat
        sums[self._filled] = self._dense.T @ flat
        return np.asarray(sums.reshape(-1, *duals.shape[1:]))


def _conjugate_gradients(apply: Callable[[Floats], Floats], wanted: Floats) -> Floats:
    """Solve `apply(x) = wanted` along the first axis, for each entry of the other axes."""
    solution, residual, direction = np.zeros_like(wanted), wanted.copy(), wanted.copy()
    squares = _dot(residual, residual)
    enough = _TOLERANCE**2 * squares
    for _ in range(_MOST_STEPS):
        if not (unsolved := squares > enough).any():
            break
        change = apply(direction)
        step = unsolved * squares / _dot(direction, change).clip(1e-30)
        solution += step * direction
        residual -= step * change
        before, squares = squares, _dot(residual, residual)
        direction *= unsolved * squares / before.clip(1e-30)
        direction += residual
    return solution


def _dot(first: Floats, second: Floats) -> Floats:
    return np.asarray(np.einsum("n...,n...->...", first, second))
