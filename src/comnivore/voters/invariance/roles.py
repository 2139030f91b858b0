"""Which columns behave as causes of the label, and which as its effects."""

from dataclasses import dataclass

import numpy as np

from comnivore.arrays import Bools
from comnivore.voters.invariance.sample import Sample, residuals
from comnivore.voters.invariance.ties import Tie, scores_of

_PARTNERS = 30
_Z = 3.5
_TANGLE = 0.08


@dataclass(frozen=True)
class Roles:
    """An entry for each tie."""

    causes: Bools
    """Independent of another column until the label is given, as two causes are."""
    effects: Bools
    """Tied to such a cause through the label alone."""
    tangled: Bools
    """Shape (ties, the strongest ties): the pairs that stay correlated given the label."""


def find_roles(sample: Sample, ties: list[Tie]) -> Roles:
    """Compare each pair's correlation with what is left of it once the label is given."""
    centre, rows = sample.environments.centre, len(sample)
    scores = centre(scores_of(ties, rows))
    scores /= np.maximum(scores.std(axis=0), 1e-9)
    rest = residuals(centre(sample.label_basis), scores)
    plain = scores.T @ scores[:, :_PARTNERS] / rows
    left = rest.T @ rest[:, :_PARTNERS] / rows
    through_label = plain - left
    spread = np.maximum(rest.std(axis=0), 1e-3)
    partial = np.abs(left) / np.outer(spread, spread[:_PARTNERS])
    others = ~np.eye(*plain.shape, dtype=bool)
    real = others & (partial > _Z / np.sqrt(rows))
    causes = (real & (np.abs(plain) < np.abs(left) / 2)).any(axis=1)
    screened = (np.abs(through_label) > 2 * _Z / np.sqrt(rows)) & (
        np.abs(left) < np.abs(through_label) / 3
    )
    effects = (screened & causes[:_PARTNERS]).any(axis=1) & ~causes
    return Roles(causes, effects, real & (partial > _TANGLE))
