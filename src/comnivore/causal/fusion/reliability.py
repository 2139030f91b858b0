"""How far each voter can be trusted, in terms that mean the same for every fuser."""

from dataclasses import dataclass

import numpy as np

from comnivore.arrays import Floats, Ints
from comnivore.causal.fusion.tally import ABSENT, BACKWARD, FORWARD, Tally, Weights


@dataclass(frozen=True)
class Reliability:
    """Estimates made without ground truth. They are NaN where there is only one vote."""

    voter: str
    sensitivity: float
    """The share of true edges that it finds."""
    specificity: float
    """The share of unlinked pairs that it leaves unlinked."""
    direction: float
    """The share of its arrows that point the right way."""
    weight: float
    """Its share of the say on whether there is an edge. The weights add up to 1."""
    near_copies: tuple[str, ...] = ()
    """The voters that it shares one weight with."""


def measure_reliability(tally: Tally, weights: Weights, families: Ints) -> tuple[Reliability, ...]:
    """Each voter's agreement with what the fuser believes of each environment."""
    counts = tally.confusion(weights.belief(tally))
    arrows = counts[:, FORWARD : BACKWARD + 1, FORWARD : BACKWARD + 1]
    for_edge = weights.claims[:, FORWARD] - weights.claims[:, ABSENT]
    say = np.maximum(for_edge[:, FORWARD] - for_edge[:, ABSENT], 1e-9)
    rates = np.column_stack(
        [
            _rate(counts[:, 1:, 1:].sum(axis=(1, 2)), counts[:, 1:].sum(axis=(1, 2))),
            _rate(counts[:, ABSENT, ABSENT], counts[:, ABSENT].sum(axis=1)),
            _rate(np.trace(arrows, axis1=1, axis2=2), arrows.sum(axis=(1, 2))),
            say / say.sum(),
        ]
    )
    relatives = (families[:, None] == families) & ~np.eye(len(families), dtype=bool)
    names = np.array(tally.voters, dtype=object)
    return tuple(
        Reliability(name, sensitivity, specificity, direction, weight, tuple(names[related]))
        for name, (sensitivity, specificity, direction, weight), related in zip(
            tally.voters, rates.tolist(), relatives, strict=True
        )
    )


def _rate(right: Floats, total: Floats) -> Floats:
    return (right + 0.5) / (total + 1)
