"""A column read as an effect: score = offset + slope * label + noise, in each environment."""

from dataclasses import dataclass

import numpy as np

from comnivore.arrays import Bools, Floats, Ints
from comnivore.voters.invariance.estimates import Estimates
from comnivore.voters.invariance.sample import Environments, Sample, least_squares, residuals
from comnivore.voters.invariance.ties import Tie, scores_of

ALPHA = 0.01
_FEWEST_ROWS = 15
_FEWEST_ROWS_A_SIDE = 4
_TINY = 1e-9


@dataclass(frozen=True)
class EffectFit:
    """Estimates for the environments in which both the column and the label vary."""

    rows: Bools
    slope: Estimates
    offset: Estimates
    noise: Estimates
    """The variance that is left."""
    label_variance: Estimates

    @property
    def coupling(self) -> Estimates:
        """Slope over noise: the log odds ratio of column and label.

        It is the same from either side, so it holds if either mechanism does. A cause whose
        values shift leaves it alone, and so does a change in the label's base rate.
        """
        return self.slope.times(self.noise, -1) if self.noise.p_value < ALPHA else self.slope

    @property
    def separation(self) -> Estimates:
        """The slope in standard deviations of the noise."""
        return self.slope.times(self.noise, -0.5) if self.noise.p_value < ALPHA else self.slope

    @property
    def strength(self) -> float:
        """The squared partial correlation of column and label in a typical environment."""
        signal = np.mean(self.slope.values**2 * self.label_variance.values)
        return float(signal / (signal + self.noise.values.mean()))

    @property
    def shift(self) -> float:
        """The spread of the offset, in standard deviations of the noise."""
        return float(self.offset.spread / np.sqrt(self.noise.values.mean()))


def fit_as_effect(sample: Sample, tie: Tie, given: list[Tie]) -> EffectFit | None:
    """With the columns `given` held fixed. None unless two environments can be compared."""
    rows = _comparable_rows(sample, tie)
    environments = sample.environments.among(rows)
    if len(environments.sizes) < 2:
        return None
    centre, sums, codes = environments.centre, environments.sums, environments.codes
    units = np.unique(sample.units[rows] * (codes[-1] + 1) + codes, return_inverse=True)[1]

    def mean(values: Floats) -> Estimates:
        variances = _variance_of_sum(centre(values), environments, units) / environments.sizes**2
        return Estimates(np.maximum(environments.means(values), _TINY), variances)

    # One curve in the label serves all environments, so a shift of the label moves nothing.
    others = scores_of(given, len(sample))[rows]
    terms, score = np.column_stack([sample.label_basis[rows], others]), tie.score[rows]
    uncentred = score - terms @ least_squares(centre(terms), centre(score))
    rest = centre(uncentred)
    target = residuals(centre(others), centre(tie.target[rows]))
    squares = sums(target**2) + _TINY
    changes = sums(rest * target) / squares
    errors = rest - changes[codes] * target
    # A small environment may by chance show too little noise; the pooled noise is a floor.
    floor = errors.var() * squares
    variances = np.maximum(_variance_of_sum(errors * target, environments, units), floor)
    slope = Estimates(score @ target / squares.sum() + changes, variances / squares**2)
    offset = Estimates(environments.means(uncentred), mean(errors).variances)
    noise = errors**2 + 0.01 * centre(score).var()
    if sample.classes:
        classes = np.unique(sample.y[rows], return_inverse=True)[1]
        noise *= noise.mean() / (np.bincount(classes, noise) / np.bincount(classes))[classes]
    return EffectFit(rows, slope, offset, mean(noise), mean(target**2))


def _comparable_rows(sample: Sample, tie: Tie) -> Bools:
    environments, known = sample.environments, tie.known.astype(float)
    counts = environments.sums(known)

    def variance(values: Floats) -> Floats:
        first, second = (environments.sums(known * values**p) / (counts + _TINY) for p in (1, 2))
        return np.asarray(second - first**2)

    enough = (counts >= _FEWEST_ROWS) & (variance(tie.score) > 1e-6) & (variance(tie.target) > 1e-6)
    if sample.classes:
        ones = environments.sums(known * tie.sides)
        enough &= np.minimum(ones, counts - ones) >= _FEWEST_ROWS_A_SIDE
    return np.asarray(tie.known & enough[environments.codes])


def _variance_of_sum(values: Floats, environments: Environments, units: Ints) -> Floats:
    """For each environment. The rows of one unit count as one observation."""
    return environments.sums(values * np.bincount(units, values)[units]) + _TINY
