"""The per-feature fuser (V): a label model over the matrix of environments by voters.

Each row asks what one variable is to another: nothing, a cause, an effect, or linked with the
direction open. One feature has too few rows to learn from, so all pairs share the parameters.
"""

import numpy as np

from comnivore.arrays import Floats, Ints
from comnivore.causal.fusion.near_copies import shares_of
from comnivore.causal.fusion.tally import MIRROR, STATES, Tally, Weights

# Before any vote, every voter is taken to make each claim (columns) in each true state (rows)
# at these rates. With few rows to learn from, the result is therefore close to a majority vote.
_TYPICAL = np.array(
    [
        [0.91, 0.04, 0.04, 0.01],
        [0.15, 0.75, 0.05, 0.05],
        [0.15, 0.05, 0.75, 0.05],
        [0.10, 0.10, 0.10, 0.70],
    ]
)
_PRIOR_ROWS = 15.0
_PRIOR_STATES = np.array([1.0, 0.5, 0.5, 0.1])
_MOST_ROUNDS = 30
_TOLERANCE = 1e-2


def label_model_weights(tally: Tally, families: Ints) -> Weights:
    """Fitted by expectation-maximisation, starting from the majority."""
    shares = shares_of(families)
    votes = np.tensordot(shares, tally.indicators, axes=1) ** 2
    belief = votes / np.maximum(votes.sum(axis=2, keepdims=True), 1e-9)
    for _ in range(_MOST_ROUNDS):
        weights = weights_given(belief, tally, shares)
        previous, belief = belief, weights.belief(tally)
        if np.abs(belief - previous).max() < _TOLERANCE:
            break
    return weights


def weights_given(belief: Floats, tally: Tally, shares: Floats) -> Weights:
    """The maximum-likelihood weights, if `belief` holds the probabilities of the true states."""
    # The order of the two variables in a pair means nothing, so each row counts both ways.
    counts = tally.confusion(belief)
    counts = counts + counts[:, MIRROR][:, :, MIRROR] + _PRIOR_ROWS * _TYPICAL
    states = belief.reshape(-1, STATES).sum(axis=0) + _PRIOR_STATES
    return Weights(
        np.log((states + states[MIRROR]) / (2 * states.sum())),
        shares[:, None, None] * np.log(counts / counts.sum(axis=2, keepdims=True)),
    )
