"""Which columns behave as causes of the label, and which as its effects."""

from dataclasses import dataclass

import numpy as np

from comnivore.arrays import Bools, Floats
from comnivore.voters.invariance.sample import Sample, residuals
from comnivore.voters.invariance.ties import Tie, scores_of

_PARTNERS = 30
_Z = 3.5
_FURTHEST = 4


@dataclass(frozen=True)
class Roles:
    """An entry for each tie."""

    causes: Bools
    """Independent of another column until the label is given, as two causes are."""
    effects: Bools
    """Tied to such causes through the label alone."""
    left: Floats
    """Shape (ties, the strongest ties): the size of each pair's correlation given the label."""
    screened: Bools
    """Of the same shape: the pairs that go together, and only by way of the label."""
    error: float
    """The standard error of those correlations."""

    @property
    def linked(self) -> Bools:
        """The pairs that surely stay correlated given the label."""
        return self.left > _Z * self.error

    def plain_effects(self, moving: Bools) -> Bools:
        """The effects; and, where too few causes are known, those that the label alone ties in."""
        trusted = (~moving | self.causes)[: self.left.shape[1]]
        is_alone = ~self.linked[:, trusted].any(axis=1) & self.screened[:, trusted].any(axis=1)
        return np.asarray(self.effects | (is_alone & ~self.causes))


def find_roles(sample: Sample, ties: list[Tie]) -> Roles:
    """Compare each pair's correlation with what is left of it once the label is given."""
    centre, rows = sample.environments.centre, len(sample)
    # One wild row would link any two columns.
    scores = centre(scores_of(ties, rows).clip(-_FURTHEST, _FURTHEST))
    scores /= np.maximum(scores.std(axis=0), 1e-9)
    rest = residuals(centre(sample.label_basis), scores)
    for own, tie in zip(rest.T, ties, strict=True):
        # Two slopes that move together would otherwise pass for a link between their columns.
        target, sums = centre(tie.target), sample.environments.sums
        own -= target * (sums(own * target) / (sums(target**2) + 1e-9))[sample.environments.codes]
    plain = scores.T @ scores[:, :_PARTNERS] / rows
    left = rest.T @ rest[:, :_PARTNERS] / rows
    through_label = plain - left
    spread = np.maximum(rest.std(axis=0), 1e-3)
    partial = np.abs(left) / np.outer(spread, spread[:_PARTNERS]) * (1 - np.eye(*left.shape))
    error = 1 / np.sqrt(rows)
    linked = partial > _Z * error
    causes = (linked & (np.abs(plain) < np.abs(left) / 2)).any(axis=1)
    screened = np.abs(through_label) > np.maximum(_Z * error, 2 * np.abs(left))
    known = causes[:_PARTNERS]
    effects = ((screened & known).sum(axis=1) >= 2) & ~(linked & known).any(axis=1) & ~causes
    return Roles(causes, effects, partial, screened & (np.eye(*left.shape) == 0), error)
