"""Which side of a nuisance each row is on, where nobody says."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import median_abs_deviation

from comnivore.arrays import Bools, Floats, Ints
from comnivore.features.scaling import principal_axes

_COMPONENTS = 64
_SHRINKAGE = 1e-3
# Among many components, follow the dominant ones: the faint ones are other things, such as a
# mark on the background or traces of the subject.
_WIDE_SHRINKAGE = 0.3
_WIDE = 32
_NEVER = -1e30


def components(values: Floats) -> Floats:
    """At most 64 centred columns that stand for the values; missing ones count as the mean."""
    present = np.isfinite(values)
    mean = np.where(present, values, 0).sum(axis=0) / np.maximum(present.sum(axis=0), 1)
    centred = np.where(present, values - mean, 0).astype(np.float32)
    spread = centred.std(axis=0)
    # Rounding errors must not be blown up into a signal.
    varies = spread > 1e-5 * np.maximum(np.abs(mean), 1e-3)
    centred = centred[:, varies] / spread[varies]
    if centred.shape[1] <= _COMPONENTS:
        return np.asarray(centred)
    variances, axes = principal_axes(centred, _COMPONENTS)
    return np.asarray(centred @ axes / np.sqrt(variances[0]))


@dataclass(frozen=True)
class Guess:
    """The class that each row's side of a nuisance is typical of."""

    classes: Ints
    depth: float
    """How far over the line the rows against lie: near 0 for errors, near 1 for true ones."""
    separation: float
    """How far apart the sides lie, in standard deviations of one."""
    doubtful: Bools
    """Rows so little over the line that an error is likelier than a counter-example."""


def guess_sides(values: Floats, y: Ints, folds: Ints) -> Guess:
    scores = _class_scores(values, y, folds)
    is_own = np.arange(scores.shape[1]) == y[:, None]
    margins = scores[is_own] - np.where(is_own, -np.inf, scores).max(axis=1)
    # With many sides, some lie far closer to a neighbour than others do.
    margins /= pd.Series(abs(margins)).groupby(y).transform("median").to_numpy() + 1e-12
    over, along = margins[margins < 0], margins[margins > 0]
    if not len(over) or not len(along):
        return Guess(scores.argmax(axis=1), 0.0, 0.0, np.zeros(len(y), bool))
    # Bayes' rule for two bell curves, at the usual margin on either side of the line.
    usual, odds = np.median(along), np.log(len(along) / len(over))
    spread = median_abs_deviation(along, scale="normal") + 1e-9
    doubtful = margins > min(-(spread**2) * odds / (2 * usual), 0)
    return Guess(scores.argmax(axis=1), -np.median(over) / usual, 2 * usual / spread, doubtful)


def _class_scores(values: Floats, y: Ints, folds: Ints) -> Floats:
    """How far each row's values point to each class, by linear discriminants from other folds."""
    pointing = np.zeros((len(y), y.max() + 1))
    weights = 1 / np.bincount(y)[y]
    shrinkage = _WIDE_SHRINKAGE if values.shape[1] >= _WIDE else _SHRINKAGE
    for fold in range(folds.max() + 1):
        held = folds == fold
        members = np.eye(y.max() + 1)[y[~held]] * weights[~held, None]
        mass = members.sum(axis=0)
        means = members.T @ values[~held] / np.maximum(mass, 1e-12)[:, None]
        residuals = values[~held] - means[y[~held]]
        covariance = (residuals.T * weights[~held]) @ residuals / mass.sum()
        slopes = np.linalg.solve(covariance + shrinkage * np.eye(len(covariance)), means.T)
        scores = values[held] @ slopes - np.einsum("ck,kc->c", means, slopes) / 2
        pointing[held] = np.where(mass > 0, scores, _NEVER)
    return pointing


def split_in_two(values: Floats) -> Bools:
    """The rows above the cut that leaves the least variance on either side."""
    ranked = np.sort(values)
    below = np.arange(1, len(values))
    between = np.cumsum(ranked - ranked.mean())[:-1] ** 2 / (below * (len(values) - below))
    return np.asarray(values > ranked[between.argmax()])
