"""The graph fuser (G): each voter's weight from its agreement with pairs of other voters."""

import numpy as np
from scipy.special import expit, logit

from comnivore.arrays import Floats, Ints
from comnivore.fusion.tally import ENTRIES, Tally

# Rates are shrunk to those of the average voter, as if it had been seen on this many entries.
_PRIOR_ENTRIES = 4.0
_CLIP = 0.01


def log_odds_evidence(tally: Tally, families: Ints, shares: Floats) -> tuple[Floats, Floats]:
    """The log prior of the four states, and their log likelihood per environment and pair."""
    density, hits, false_alarms = _rates(tally, families, shares)
    for_edge = shares * np.log(hits / false_alarms)
    against = shares * np.log((1 - hits) / (1 - false_alarms))
    evidence = for_edge @ tally.entries + against @ (tally.spoken - tally.entries)
    return ENTRIES.sum(axis=1) * logit(density), _by_state(evidence, tally)


def reciprocal_evidence(tally: Tally, families: Ints, shares: Floats) -> tuple[Floats, Floats]:
    """The paper's own rule: weights are reciprocals of distances that are assumed to add."""
    ones, zeros = tally.entries, tally.spoken - tally.entries
    distance = (ones @ zeros.T + zeros @ ones.T) / np.maximum(tally.spoken @ tally.spoken.T, 1)
    to_truth = (distance[:, :, None] + distance[:, None, :] - distance) / 2
    weights = 1 / np.maximum(_median_over_triplets(to_truth, families, distance.mean()), _CLIP)
    return _weighted_majority(tally, shares * weights / weights.mean())


def majority_evidence(tally: Tally, families: Ints, shares: Floats) -> tuple[Floats, Floats]:
    """Every voter counts the same."""
    return _weighted_majority(tally, shares)


def _weighted_majority(tally: Tally, weights: Floats) -> tuple[Floats, Floats]:
    return np.zeros(len(ENTRIES)), _by_state(weights @ (2 * tally.entries - tally.spoken), tally)


def _by_state(evidence: Floats, tally: Tally) -> Floats:
    """A state's evidence is that of the entries it sets, as in a Hamming distance."""
    return evidence.reshape(*tally.claims.shape[1:], 2) @ ENTRIES.T


def _rates(tally: Tally, families: Ints, shares: Floats) -> tuple[float, Floats, Floats]:
    """The share of entries that are edges, and each voter's rates of hits and of false alarms.

    Independent voters have covariance s_a * s_b, where s is the standard deviation of the truth
    times (hits - false alarms), so any two others give a voter's s.
    """
    covariance = np.maximum(tally.covariance, 0)
    spoken = np.maximum(tally.spoken.sum(axis=1), 1)
    means = tally.entries.sum(axis=1) / spoken
    squares = covariance[:, :, None] * covariance[:, None, :] / np.maximum(covariance, 1e-6)
    most = np.diag(covariance)
    signal = np.sqrt(np.minimum(_median_over_triplets(squares, families, 0.7 * most), most))
    density = _density(tally, shares * signal / np.maximum(most - signal**2, 0.1 * most + 1e-9))
    gap = signal / np.sqrt(density * (1 - density))
    hits = _shrink(means + (1 - density) * gap, density * spoken, shares)
    false_alarms = _shrink(means - density * gap, (1 - density) * spoken, shares)
    return density, np.maximum(hits, false_alarms), false_alarms


def _density(tally: Tally, weights: Floats) -> float:
    """The share of entries that a weighted majority sets."""
    margin = weights @ (2 * tally.entries - tally.spoken)
    spoken = tally.spoken.any(axis=0)
    return float((expit(1e6 * margin[spoken]).sum() + 0.5) / (spoken.sum() + 2))


def _shrink(rates: Floats, counts: Floats, shares: Floats) -> Floats:
    rates = np.clip(rates, _CLIP, 1 - _CLIP)
    typical = np.average(rates, weights=shares)
    return np.asarray((counts * rates + _PRIOR_ENTRIES * typical) / (counts + _PRIOR_ENTRIES))


def _median_over_triplets(estimates: Floats, families: Ints, default: Floats | float) -> Floats:
    """For each voter a, the median of `estimates[a, b, c]` over b and c of two other families."""
    if len(set(families)) < 3:
        return np.broadcast_to(default, len(families))
    apart = families[:, None] != families
    usable = apart[:, :, None] & apart[:, None, :] & apart
    return np.array([np.median(own[mask]) for own, mask in zip(estimates, usable, strict=True)])
