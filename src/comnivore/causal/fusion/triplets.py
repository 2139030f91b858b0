"""The graph fuser (G): each voter's weight from its agreement with pairs of other voters."""

from dataclasses import replace

import numpy as np

from comnivore.arrays import Floats, Ints
from comnivore.causal.fusion.label_model import weights_given
from comnivore.causal.fusion.near_copies import shares_of
from comnivore.causal.fusion.tally import ENTRIES, HAMMING, STATES, Tally, Weights

_WORST, _BEST = 0.05, 0.9
_SPARSE = np.array([0.0, -1.0, -1.0, -3.0])
"""The log prior of the four states: most pairs have no edge."""


def log_odds_weights(tally: Tally, families: Ints) -> Weights:
    """Weights by the log-odds of being right, then split by the kind of error.

    A voter that errs at the rate p correlates with the truth by 1 - 2p, and two independent
    voters with each other by the product, so any two others reveal p. One weight for all errors
    would reward an empty graph, so misses, false alarms and reversals are then counted apart,
    against the graph that those weights give.
    """
    correlation = np.maximum(tally.correlation(ENTRIES), 1e-6)
    squares = correlation[:, :, None] * correlation[:, None, :] / correlation
    with_truth = np.sqrt(_median_over_triplets(squares, families)).clip(_WORST, _BEST)
    shares = shares_of(families)
    first = _hamming_weights(shares * np.log((1 + with_truth) / (1 - with_truth)))
    return weights_given(replace(first, prior=_SPARSE).belief(tally), tally, shares)


def reciprocal_weights(tally: Tally, families: Ints) -> Weights:
    """The paper's own rule: the reciprocals of distances to the truth, taken to add up."""
    distance = tally.mean_products(HAMMING)
    to_truth = (distance[:, :, None] + distance[:, None, :] - distance) / 2
    weights = 1 / np.maximum(_median_over_triplets(to_truth, families), 1e-6)
    return _hamming_weights(weights / weights.mean())


def equal_weights(tally: Tally, families: Ints) -> Weights:
    """A majority vote on each entry of the adjacency matrix."""
    return _hamming_weights(np.ones(len(families)))


def _hamming_weights(weights: Floats) -> Weights:
    """The likeliest graph is then the one with the least weighted Hamming distance to the votes."""
    return Weights(np.zeros(STATES), -weights[:, None, None] * HAMMING)


def _median_over_triplets(estimates: Floats, families: Ints) -> Floats:
    """For each voter a, the median of `estimates[a, b, c]` over b and c of two other families.

    With fewer than three families nothing tells the voters apart, and all get the same value.
    """
    if len(set(families)) < 3:
        return np.ones(len(families))
    apart = families[:, None] != families
    usable = apart[:, :, None] & apart[:, None, :] & apart
    return np.array([np.median(own[mask]) for own, mask in zip(estimates, usable, strict=True)])
