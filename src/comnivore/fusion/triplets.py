"""The graph fuser (G): each voter's weight from its agreement with pairs of other voters."""

import numpy as np

from comnivore.arrays import Floats, Ints
from comnivore.fusion.near_copies import shares_of
from comnivore.fusion.tally import ARROW, HAMMING, LINKED, STATES, UNDIRECTED, Tally, Weights

_CLIP = 0.02
# A rate is shrunk to the typical one, as if that had been seen on this many pairs.
_PRIOR_PAIRS = 12.0
_TYPICAL_HITS, _TYPICAL_FALSE_ALARMS, _TYPICAL_DIRECTION = 0.85, 0.08, 0.9


def log_odds_weights(tally: Tally, families: Ints) -> Weights:
    """The maximum-likelihood weights, from rates that triplets of voters reveal."""
    shares = shares_of(families)
    counts = tally.indicators.sum(axis=(1, 2))
    density, hits, false_alarms = _link_rates(tally, counts, families)
    right = _direction_rates(tally, families)
    open_ended = counts[:, UNDIRECTED] / np.maximum(counts[:, 1:].sum(axis=1), 1)
    # A voter leaves a direction open less often than it does overall where there is one to find.
    seldom, often = _CLIP + open_ended / 2, 0.7 + (0.3 - _CLIP) * open_ended
    confusion = [
        _claim_rates(false_alarms, 0.5, seldom),
        _claim_rates(hits, right, seldom),
        _claim_rates(hits, 1 - right, seldom),
        _claim_rates(hits, 0.5, often),
    ]
    prior = _claim_rates(density, 0.5, 0.01 + 0.9 * open_ended.mean())
    return Weights(np.log(prior), shares[:, None, None] * np.log(np.stack(confusion, axis=1)))


def reciprocal_weights(tally: Tally, families: Ints) -> Weights:
    """The paper's own rule: the reciprocals of distances to the truth, taken to add up."""
    distance = tally.mean_products(HAMMING / 2)
    to_truth = (distance[:, :, None] + distance[:, None, :] - distance) / 2
    weights = 1 / np.maximum(_median_over_triplets(to_truth, families, 1.0), 1e-6)
    return Weights(np.zeros(STATES), -(weights / weights.mean())[:, None, None] * HAMMING)


def equal_weights(tally: Tally, families: Ints) -> Weights:
    """A majority vote on each entry of the adjacency matrix."""
    return Weights(np.zeros(STATES), -np.ones((len(families), 1, 1)) * HAMMING)


def _link_rates(tally: Tally, counts: Floats, families: Ints) -> tuple[float, Floats, Floats]:
    """The share of pairs that are linked, and each voter's rates of hits and of false alarms.

    Independent voters have covariance s_a * s_b, where s is the truth's standard deviation times
    (hits - false alarms).
    """
    covariance = tally.covariance(LINKED)
    variance = np.diag(covariance)
    signal = _factor(covariance, families, variance)
    weights = shares_of(families) * signal / (np.maximum(variance - signal**2, variance / 5) + 1e-9)
    spoken = np.maximum(counts.sum(axis=1), 1)
    means = counts[:, 1:].sum(axis=1) / spoken
    margin = np.tensordot(weights, tally.indicators @ (2 * LINKED[:, 0] - 1), axes=1)
    density = ((margin > 0).sum() + 1) / ((margin != 0).sum() + 2)
    gap = signal / np.sqrt(density * (1 - density))
    hits = _shrink(means + (1 - density) * gap, density * spoken, _TYPICAL_HITS)
    false_alarms = _shrink(means - density * gap, (1 - density) * spoken, _TYPICAL_FALSE_ALARMS)
    return density, np.maximum(hits, false_alarms), false_alarms


def _direction_rates(tally: Tally, families: Ints) -> Floats:
    """The share of arrows that point the right way. The mean product of two signs is that of
    each voter's 1 - 2p."""
    arrows = tally.mean_products(np.abs(ARROW @ ARROW.T))
    agreement = tally.mean_products(ARROW @ ARROW.T) / np.maximum(arrows, 1e-9)
    right = (1 + _factor(agreement, families, np.ones(len(families)))) / 2
    return _shrink(right, np.median(arrows, axis=1) * tally.claims[0].size, _TYPICAL_DIRECTION)


def _factor(products: Floats, families: Ints, most: Floats) -> Floats:
    """The s for which `products[a, b]` is s_a * s_b, where s_a squared is at most `most[a]`."""
    products = np.maximum(products, 1e-6)
    squares = products[:, :, None] * products[:, None, :] / products
    return np.sqrt(np.minimum(_median_over_triplets(squares, families, 0.7 * most), most))


def _median_over_triplets(estimates: Floats, families: Ints, default: Floats | float) -> Floats:
    """For each voter a, the median of `estimates[a, b, c]` over b and c of two other families."""
    if len(set(families)) < 3:
        return np.broadcast_to(default, len(families))
    apart = families[:, None] != families
    usable = apart[:, :, None] & apart[:, None, :] & apart
    return np.array([np.median(own[mask]) for own, mask in zip(estimates, usable, strict=True)])


def _shrink(rates: Floats, counts: Floats, typical: float) -> Floats:
    shrunk = (counts * rates.clip(0, 1) + _PRIOR_PAIRS * typical) / (counts + _PRIOR_PAIRS)
    return np.asarray(shrunk.clip(_CLIP, 1 - _CLIP))


def _claim_rates(
    linked: Floats | float, forward: Floats | float, undirected: Floats | float
) -> Floats:
    """The chances of the four claims, along the last axis."""
    arrow = linked * (1 - undirected)
    return np.stack([1 - linked, arrow * forward, arrow * (1 - forward), linked * undirected], -1)
