"""Two hidden sides among labelled rows.

A row is an offset for its class, plus an offset for its side, plus Gaussian noise that all rows
share. How likely each side is depends on the class. It is fitted by expectation maximisation.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from comnivore.arrays import Floats, Ints

_STEPS = 60
_SETTLED = 1e-2
# What either could explain goes to the side, or a side that mostly follows the class would vanish.
_CLASS_RIDGE = 0.08
_SURER_THAN_ANY = 0.005


@dataclass(frozen=True)
class Mixture:
    slopes: Floats
    middles: Floats
    """For each class, the value of `points @ slopes` that lies midway between the sides."""
    shares: Floats
    """For each class, the share of its rows on the second side."""
    separation: float
    """How far apart the sides lie, in standard deviations of the noise."""

    def positions(self, points: Floats, y: Ints) -> Floats:
        """Where each row lies, from its features alone: the sides' centres are at -1 and 1."""
        return np.asarray(2 * (points @ self.slopes - self.middles[y]) / self.separation**2)

    def sides(self, points: Floats, y: Ints) -> Floats:
        """The probability that each row is on the second side."""
        prior = logit(self.shares.clip(_SURER_THAN_ANY, 1 - _SURER_THAN_ANY))
        return np.asarray(expit(points @ self.slopes - self.middles[y] + prior[y]))


def fit_mixture(points: Floats, y: Ints, classes: int, sides: Floats) -> Mixture:
    """Start from a guess at `sides`. `points` are white: centred, with the identity as covariance.

    The noise is then the identity less a matrix of low rank, so no step inverts a large one.
    """
    rows, sizes = len(y), np.bincount(y, minlength=classes)
    terms = np.column_stack([np.ones(rows), np.eye(classes)[y]])
    gram, moments = np.zeros((classes + 2, classes + 2)), np.zeros((classes + 2, points.shape[1]))
    gram[:-1, :-1], moments[:-1] = terms.T @ terms, terms.T @ points
    ridge = np.diag([0, *(_CLASS_RIDGE * sizes + 1e-6), 1e-6])
    for _ in range(_STEPS):
        second = np.bincount(y, sides, classes)
        gram[-1] = gram[:, -1] = second.sum(), *second, second.sum()
        moments[-1] = sides @ points
        inverse = np.linalg.inv(gram + ridge)
        offsets = inverse @ moments
        explained = (2 * inverse - inverse @ gram @ inverse) / rows
        inner = (1 + 1e-6) * np.eye(classes + 2) - explained @ moments @ moments.T
        slopes = offsets[-1] + np.linalg.solve(inner, explained @ moments @ offsets[-1]) @ moments
        middles = (offsets[0] + offsets[1:-1] + offsets[-1] / 2) @ slopes
        separation = float(np.sqrt(max(offsets[-1] @ slopes, 1e-12)))
        mixture = Mixture(slopes, middles, second / np.maximum(sizes, 1), separation)
        before, sides = sides, mixture.sides(points, y)
        if abs(sides - before).max() < _SETTLED:
            break
    return mixture
