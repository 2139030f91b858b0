"""Each column's relation to the label, reduced to one number on either side."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from comnivore.arrays import Bools, Floats
from comnivore.voters.invariance.sample import Environments, Sample, whitener

_ALPHA = 1e-3
_WEAKEST = 5e-4
_LINEAR_SHARE = 0.5


@dataclass(frozen=True, eq=False)
class Tie:
    """A column that goes with the label inside environments."""

    column: int
    score: Floats
    """The column, or the function of it that says most about the label, standardised."""
    known: Bools
    """The rows in which the score has a value; it is 0 in the others."""
    target: Floats
    """The label, or for classes the scale on which the column tells them apart best."""
    sides: Floats
    """The label, or for classes 0 and 1 for those below and above the middle of that scale."""
    strength: float
    """The share of variance that the two have in common."""


class _Covariances:
    """Of terms with label terms, scaled so that noise has unit variance."""

    def __init__(self, terms: Floats, label: Floats, environments: Environments) -> None:
        """Both sides are centred within environments, and white."""
        slopes = terms.T @ label / len(terms)
        self.pooled = slopes * np.sqrt(len(terms))
        # For each environment, with what one regression for all of them leaves of the label.
        pairs = zip(environments.split(terms), environments.split(label), strict=True)
        changes = np.array([(x.T @ y - (x.T @ x) @ slopes) / np.sqrt(len(x)) for x, y in pairs])
        # Far past chance, since a direction picked from noise would pass the tests that follow.
        real = _excess(changes) > 6 * np.sqrt(2 * changes.size)
        differ = real and _excess(changes) > _excess(self.pooled) / 2
        self.informative = changes if differ else self.pooled[None]
        """The changes if they rival what environments share, else what they share."""

    @property
    def evidence(self) -> float:
        """The evidence, beyond chance, along the best scale of the label."""
        whole = self.informative
        if len(whole) > 1:
            whole = np.concatenate([self.pooled[None], whole])
        return _excess(whole @ self.leading(axis=2))

    def is_real(self) -> bool:
        differ = len(self.informative) > 1
        return differ or chdtrc(self.pooled.size, (self.pooled**2).sum()) < _ALPHA

    def leading(self, axis: int) -> Floats:
        """The best direction among the terms (axis 1), or among the label terms (axis 2)."""
        flat = np.moveaxis(self.informative, axis, 0).reshape(self.informative.shape[axis], -1)
        return np.asarray(np.linalg.eigh(flat @ flat.T)[1][:, -1])


def find_ties(sample: Sample) -> list[Tie]:
    """A tie for each column that goes with the label inside environments, strongest first."""
    centred = sample.environments.centre(sample.label)
    to_white = whitener(centred)
    label = centred @ to_white
    found = (_tie(sample, column, label, to_white) for column in range(sample.cells.shape[1]))
    return sorted(filter(None, found), key=lambda tie: -tie.strength)


def _tie(sample: Sample, column: int, label: Floats, label_to_white: Floats) -> Tie | None:
    environments, basis = sample.environments, sample.basis(column, knots=5)
    centred = environments.centre(basis)
    to_white = whitener(centred)
    if to_white.size == 0 or label.size == 0:
        return None
    terms = centred @ to_white
    curved = _Covariances(terms, label, environments)
    first = centred[:, :1] / (centred[:, 0].std() or 1.0)
    straight = _Covariances(first, label, environments)
    is_number = column not in sample.categorical
    linear = is_number and straight.evidence > _LINEAR_SHARE * curved.evidence
    chosen = straight if linear else curved
    strength = chosen.evidence / len(sample)
    if strength < _WEAKEST or not chosen.is_real():
        return None
    target = sides = sample.y.astype(float)
    if sample.classes > 2:
        target = (label_to_white @ chosen.leading(axis=2))[sample.y]
        sides = np.asarray(target > target.mean(), dtype=float)
    if linear:
        score, known = basis[:, 0], ~np.isnan(sample.cells[:, column])
    else:
        white_target = environments.centre(target)[:, None]
        white_target /= white_target.std() or 1.0
        direction = _Covariances(terms, white_target, environments).leading(axis=1)
        score, known = basis @ (to_white @ direction), np.ones(len(sample), dtype=bool)
    score = np.where(known, (score - score[known].mean()) / (score[known].std() or 1.0), 0.0)
    return Tie(column, score, known, target, sides, min(strength, 1.0))


def scores_of(ties: list[Tie], rows: int) -> Floats:
    """Shape (rows, ties), even where there is no tie."""
    return np.array([tie.score for tie in ties]).reshape(len(ties), rows).T


def _excess(covariances: Floats) -> float:
    """The sum of squares, less what noise alone would give."""
    return float((covariances**2).sum() - covariances.size)
