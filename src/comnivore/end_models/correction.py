"""Taking a shortcut out of a model's scores.

A second model predicts the shortcut, and as much of it is subtracted as leaves the scores unrelated
to the shortcut among rows with one label. How much is read from held-out rows: a wide model learns
its few rare training rows by heart, and on those it would seem to need no correction.
"""

from dataclasses import dataclass

import numpy as np

from comnivore.arrays import Floats

# A fit to a nuisance counts by half where it is this many standard errors from useless.
_STANDARD_ERRORS = 2.0


@dataclass(frozen=True)
class Correction:
    """An affine map from [scores, predicted nuisances] to corrected scores."""

    matrix: Floats
    offset: Floats

    def scores(self, held_out: Floats) -> Floats:
        return np.asarray(held_out @ self.matrix + self.offset, np.float32)

    def coefficients(self, coefficients: Floats) -> Floats:
        """The same map on a linear model, whose last row is the bias."""
        corrected = coefficients @ self.matrix
        corrected[-1] += self.offset
        return np.asarray(corrected, coefficients.dtype)


def fit_correction(
    held_out: Floats, targets: Floats, nuisances: Floats, weights: Floats
) -> Correction:
    """`held_out` has the predictions of the targets, and then those of the nuisances."""
    count, shares = targets.shape[1], weights / weights.sum()
    centred, targets_centred = held_out - shares @ held_out, targets - shares @ targets
    scores, predicted = centred[:, :count], centred[:, count:]
    variation, whitening = _within_label(nuisances - shares @ nuisances, targets_centred, shares)
    predicted = predicted @ whitening
    follows, leaning = ((variation.T * shares) @ each for each in (predicted, scores))
    unexplained = predicted - targets_centred @ _slopes(targets_centred, predicted, shares)
    noise = _STANDARD_ERRORS**2 * (shares @ shares) * (shares @ unexplained**2).sum() + 1e-12
    taken = np.linalg.solve(follows.T @ follows + noise * np.eye(len(follows)), follows.T @ leaning)
    removed = predicted @ taken
    # The classes that the shortcut told apart are now closer than the others: stretch them back.
    axes = np.linalg.eigh((removed.T * shares) @ removed)[1]
    left = (scores - removed) @ axes
    stretch = (shares @ (left * (targets_centred @ axes))) / (shares @ left**2 + 1e-9)
    matrix = np.vstack([np.eye(count), -whitening @ taken]) @ (axes * stretch.clip(1e-3)) @ axes.T
    return Correction(matrix, shares @ targets - shares @ held_out @ matrix)


def _within_label(nuisances: Floats, targets: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """What the targets leave of the nuisances, whitened, and the matrix that whitens it."""
    left = nuisances - targets @ _slopes(targets, nuisances, shares)
    variances, axes = np.linalg.eigh((left.T * shares) @ left)
    # A nuisance that the label fixes completely leaves only rounding errors.
    varies = variances > 1e-4 * (shares @ nuisances**2).max(initial=0)
    whitening = axes[:, varies] / np.sqrt(variances[varies])
    return left @ whitening, whitening


def _slopes(terms: Floats, values: Floats, shares: Floats) -> Floats:
    weighted = terms.T * shares
    return np.asarray(np.linalg.pinv(weighted @ terms, 1e-6, hermitian=True) @ (weighted @ values))
