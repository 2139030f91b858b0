"""One quantity estimated in each environment, and how far it differs between them."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from comnivore.arrays import Floats


@dataclass(frozen=True)
class Estimates:
    """Independent estimates, one an environment, with their variances."""

    values: Floats
    variances: Floats

    @property
    def p_value(self) -> float:
        """Of the hypothesis that all environments share one value."""
        return float(chdtrc(len(self.values) - 1, self._chi_squared()))

    @property
    def spread(self) -> float:
        """The standard deviation between environments, less what noise accounts for."""
        noise_share = (len(self.values) - 1) / max(self._chi_squared(), 1e-12)
        # A tiny environment must not count in full, nor the largest one alone.
        weights = 1 / (self.variances + np.median(self.variances))
        variance = np.cov(self.values, aweights=weights, ddof=0)
        return float(np.sqrt(variance * max(1 - noise_share, 0)))

    @property
    def move(self) -> float:
        """The spread as a share of the typical value: 0 if it holds, 1 if it cancels out."""
        mean = np.average(self.values, weights=1 / (self.variances + np.median(self.variances)))
        return self.spread / (float(np.hypot(mean, self.spread)) or 1.0)

    def times(self, other: "Estimates", power: float) -> "Estimates":
        """The product with a power of `other`, whose values are positive."""
        factor = other.values**power
        added = (power * self.values / other.values) ** 2 * other.variances
        return Estimates(self.values * factor, (self.variances + added) * factor**2)

    def _chi_squared(self) -> float:
        mean = np.average(self.values, weights=1 / self.variances)
        return float(((self.values - mean) ** 2 / self.variances).sum())
