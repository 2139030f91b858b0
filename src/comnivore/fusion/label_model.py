"""The per-feature fuser (V): a label model over the matrix of environments by voters.

Each row asks what one variable is to another: nothing, a cause, an effect, or linked with the
direction open. One feature has too few rows to learn from, so all pairs share the parameters.
"""

import numpy as np
from scipy.special import softmax

from comnivore.arrays import Floats, Ints
from comnivore.fusion.tally import ABSENT, BACKWARD, FORWARD, STATES, UNDIRECTED, Tally

_MIRROR = [ABSENT, BACKWARD, FORWARD, UNDIRECTED]
# The chance of each claim (columns) in each true state (rows) that is assumed before any vote.
_TYPICAL = np.array(
    [
        [0.91, 0.04, 0.04, 0.01],
        [0.15, 0.70, 0.05, 0.10],
        [0.15, 0.05, 0.70, 0.10],
        [0.10, 0.10, 0.10, 0.70],
    ]
)
_PRIOR_ROWS = 6.0
_MOST_ROUNDS = 50
_TOLERANCE = 1e-3


def label_model_evidence(tally: Tally, families: Ints, shares: Floats) -> tuple[Floats, Floats]:
    """The log prior of the four states, and their log likelihood per environment and pair.

    Fitted by expectation-maximisation, starting from the share of votes for each state.
    """
    voters = len(tally.voters)
    rows = tally.indicators.reshape(voters, -1, STATES).transpose(1, 0, 2)
    votes = shares @ rows
    belief = votes / np.maximum(votes.sum(axis=1, keepdims=True), 1e-9)
    spoken = votes.any(axis=1, keepdims=True)
    flat = rows.reshape(len(rows), -1)
    for _ in range(_MOST_ROUNDS):
        counts = (flat.T @ belief).reshape(voters, STATES, STATES).transpose(0, 2, 1)
        weights = shares[:, None, None] * np.log(_confusion(counts))
        evidence = flat @ weights.transpose(0, 2, 1).reshape(-1, STATES)
        totals = belief.sum(axis=0) + 0.5
        prior = np.log((totals + totals[_MIRROR]) / (2 * totals.sum()))
        previous, belief = belief, softmax(prior + evidence, axis=1) * spoken
        if np.abs(belief - previous).max() < _TOLERANCE:
            break
    return prior, evidence.reshape(*tally.claims.shape[1:], STATES)


def _confusion(counts: Floats) -> Floats:
    """Each voter's chance of each claim in each state; the order within a pair means nothing."""
    counts = counts + counts[:, _MIRROR][:, :, _MIRROR] + _PRIOR_ROWS * _TYPICAL
    return np.asarray(counts / counts.sum(axis=2, keepdims=True))
