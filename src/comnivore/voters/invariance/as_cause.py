"""A column read as a cause: can one smooth law of the label serve every environment?"""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from comnivore.arrays import Bools, Floats
from comnivore.voters.invariance.regression import Regression, regress
from comnivore.voters.invariance.sample import Sample, residuals
from comnivore.voters.invariance.ties import Tie, scores_of

_MOST_INTERACTIONS = 4
_Z = 3.5
_SLIGHT = 1e-2
_PRIOR_POWER = 10.0


@dataclass(frozen=True)
class CauseFit:
    """What each environment adds to the slope of the score, beyond the law that all share."""

    changes: Floats
    precision: Floats
    """Of the differences between the changes."""
    expected: Floats
    """The changes that a straight line in each environment finds."""

    @property
    def p_value(self) -> float:
        """Of the hypothesis that the shared law is enough."""
        return float(chdtrc(len(self.changes) - 1, self.changes @ self.precision @ self.changes))

    @property
    def share(self) -> float:
        """How much of the expected changes the shared law fails to explain."""
        return float(self.expected @ self.precision @ self.changes / (self._power + 1e-12))

    @property
    def likely_share(self) -> float:
        """The share, drawn towards all of it where the fit can tell little."""
        return (self.share * self._power + _PRIOR_POWER) / (self._power + _PRIOR_POWER)

    @property
    def evidence(self) -> float:
        """The log likelihood ratio of the expected changes against none."""
        return (self.share - 0.5) * self._power

    @property
    def _power(self) -> float:
        return float(self.expected @ self.precision @ self.expected)


def fit_as_cause(
    sample: Sample, tie: Tie, given: list[Tie], rows: Bools, coupling: Floats
) -> CauseFit:
    """Regress the label on curves in the column and in those `given`, on `rows`.

    Where the label is a class, the slopes to expect are in proportion to `coupling`.
    """
    environments = sample.environments.among(rows)
    count, logistic = len(environments.sizes), sample.classes > 0
    indicators, target = np.eye(count)[environments.codes], tie.sides[rows]
    score = environments.centre(tie.score[rows])[:, None]
    others = [sample.basis(other.column, knots=3)[rows] for other in given]
    straight = np.column_stack([indicators * score, indicators, *others])

    def fit(terms: Floats) -> Regression:
        penalty = np.where(np.arange(terms.shape[1]) < 2 * count, _SLIGHT, 1.0)
        return regress(terms, target, logistic, penalty)

    curved = np.column_stack([straight, sample.basis(tie.column)[rows]])
    fitted = fit(curved)
    products = _products(sample, tie, given)[rows]
    if (interactions := _needed(products, curved, fitted)).size:
        fitted = fit(np.column_stack([curved, interactions]))
    expected = fit(straight).coefficients[:count]
    if logistic:
        expected = coupling * (coupling @ expected) / (coupling @ coupling)
    contrasts = np.eye(count)[1:] - np.eye(count)[0]
    covariance = contrasts @ fitted.covariance[:count, :count] @ contrasts.T
    return CauseFit(
        changes=fitted.coefficients[:count],
        precision=contrasts.T @ np.linalg.pinv(covariance, hermitian=True) @ contrasts,
        expected=expected,
    )


def _products(sample: Sample, tie: Tie, given: list[Tie]) -> Floats:
    """The column times what its slope may depend on: those given, and the numbers that shift."""
    numbers = np.nan_to_num(sample.cells[:, [j for j in sample.shifting if j != tie.column]])
    moderators = np.column_stack([scores_of(given, len(sample)), numbers])
    plain = sample.basis(tie.column, knots=0)[:, :1]
    return np.column_stack([tie.score[:, None] * moderators, plain * moderators])


def _needed(products: Floats, terms: Floats, fitted: Regression) -> Floats:
    """The products that matter inside environments. One that only marks a site never does."""
    roots = np.sqrt(fitted.variances / fitted.variances.mean())[:, None] + 1e-9
    fresh = residuals(terms * roots, products * roots) / roots
    noise = np.maximum(fitted.errors**2 @ fresh**2, fitted.variances @ fresh**2) + 1e-9
    z = np.abs(fitted.errors @ fresh) / np.sqrt(noise)
    best = np.argsort(-z)[:_MOST_INTERACTIONS]
    return products[:, best[z[best] > _Z]]
