"""95% intervals for an accuracy and for a root mean squared error."""

import numpy as np
from numpy.typing import ArrayLike

from comnivore.arrays import Floats

Z = 1.959964


def wilson_interval(correct: ArrayLike, rows: ArrayLike) -> tuple[Floats, Floats]:
    """Wilson's interval for `correct` successes in `rows` trials, element by element.

    >>> [round(float(end), 3) for end in wilson_interval(9, 10)]
    [0.596, 0.982]
    """
    correct, rows = np.asarray(correct, dtype=float), np.asarray(rows, dtype=float)
    centre = correct + Z**2 / 2
    spread = Z * np.sqrt(correct * (rows - correct) / rows + Z**2 / 4)
    low, high = (centre - spread) / (rows + Z**2), (centre + spread) / (rows + Z**2)
    return np.where(correct == 0, 0.0, low), np.where(correct == rows, 1.0, high)


def rmse_interval(mean: Floats, variance: Floats, rows: ArrayLike) -> tuple[Floats, Floats]:
    """An interval for the RMSE, from the mean and variance of the squared errors.

    It is normal on the log scale, since squared errors are skewed and never negative.
    """
    relative = np.sqrt(variance / np.asarray(rows)) / np.where(mean > 0, mean, 1.0)
    factor = np.exp(Z * relative / 2)
    return np.sqrt(mean) / factor, np.sqrt(mean) * factor
