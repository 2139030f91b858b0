"""Intervals for an accuracy and for a root mean squared error."""

from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from comnivore.arrays import Floats

LEVEL = 0.95


def wilson_interval(
    correct: ArrayLike, rows: ArrayLike, level: float = LEVEL
) -> tuple[Floats, Floats]:
    """Wilson's interval for `correct` successes in `rows` trials, element by element.

    >>> [round(float(end), 3) for end in wilson_interval(9, 10)]
    [0.596, 0.982]
    """
    correct, rows = np.asarray(correct, dtype=float), np.asarray(rows, dtype=float)
    z = critical_value(level)
    centre = correct + z**2 / 2
    spread = z * np.sqrt(correct * (rows - correct) / rows + z**2 / 4)
    low, high = (centre - spread) / (rows + z**2), (centre + spread) / (rows + z**2)
    return np.where(correct == 0, 0.0, low), np.where(correct == rows, 1.0, high)


def wilson_rows(value: Floats, low: Floats, high: Floats) -> Floats:
    """How many independent rows would give this Wilson interval.

    >>> round(float(wilson_rows(0.9, *wilson_interval(9, 10))), 6)
    10.0
    """
    shrinkage = (low * high + (1 - low) * (1 - high)) / (value**2 + (1 - value) ** 2)
    return np.asarray(critical_value(LEVEL) ** 2 * shrinkage / (1 - shrinkage))


def rmse_interval(
    mean: Floats, variance: Floats, rows: ArrayLike, level: float = LEVEL
) -> tuple[Floats, Floats]:
    """An interval for the RMSE, from the mean and variance of the squared errors.

    It is normal on the log scale, since squared errors are skewed and never negative.
    """
    relative = np.sqrt(variance / np.asarray(rows)) / np.where(mean > 0, mean, 1.0)
    factor = np.exp(critical_value(level) * relative / 2)
    return np.sqrt(mean) / factor, np.sqrt(mean) * factor


def critical_value(level: float) -> float:
    """How many standard errors a two-sided interval at `level` reaches either way."""
    return NormalDist().inv_cdf((1 + level) / 2)
