"""The ridge regression of `ridge.py` for word counts, which are too wide for a matrix of moments.

Conjugate gradients solve for every fold and target at once, in time that is linear in the
number of words read.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from comnivore.arrays import Floats, Ints
from comnivore.end_models.ridge import effective_rows

# Of the residual, as a share of the target's length. A smaller one changes hardly a prediction.
_TOLERANCE = 1e-2
_ROUNDING = 1e-9
_MOST_STEPS = 100


class SparseRidge:
    """Answers as `FoldedRidge` does."""

    def __init__(
        self,
        features: sparse.csr_array,
        targets: Floats,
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
        self._targets, self._weights, self._folds = targets, weights[:, None], folds[:, None]

    def solve(self, ridge: float) -> Floats:
        """Coefficients of shape (folds, features + 1, targets)."""
        return self._fit(self._weights * (self._folds != np.unique(self._folds)), ridge)

    def solve_whole(self, ridge: float) -> Floats:
        """Coefficients of shape (features + 1, targets), from all rows."""
        return np.asarray(self._fit(self._weights, ridge)[0])

    def _fit(self, weights: Floats, ridge: float) -> Floats:
        """A fit for each column of `weights`."""
        shares = (weights / weights.sum(axis=0)).astype(np.float32)
        means = shares.T @ self._targets
        wanted, roots = self._targets[:, None] - means, np.sqrt(shares)[..., None]
        ridge /= effective_rows(self._weights[:, 0])

        def apply(duals: Floats) -> Floats:
            scores = roots * self._scores(self._sums(roots * duals))
            return np.asarray(scores - roots * _dot(roots, scores) + ridge * duals)

        slopes = self._sums(roots * _conjugate_gradients(apply, (roots * wanted).astype("f")))
        biases = means - _dot(roots**2, self._scores(slopes))
        return np.concatenate([slopes, biases[None]], dtype=np.float32).swapaxes(0, 1)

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
    # A target that is constant in a fold leaves only rounding errors, and chasing those diverges.
    enough = np.maximum(_TOLERANCE**2 * squares, _ROUNDING)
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
