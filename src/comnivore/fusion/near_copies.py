"""Voters that make the same mistakes, found from the votes alone.

Two independent voters agree only through the truth, so their correlation is the product of their
correlations with it. Other voters reveal that product; whatever exceeds it is shared error.
"""

import numpy as np

from comnivore.arrays import Floats, Ints
from comnivore.fusion.tally import Tally

_LEAST_SHARED_ERROR = 0.3
_MOST_ALIKE_WITNESSES = 0.9


def find_families(tally: Tally) -> tuple[Ints, Floats]:
    """Each voter's family of near-copies, and the share of a whole vote that it keeps."""
    count = len(tally.voters)
    families, shares = np.arange(count), np.ones(count)
    if count < 4:
        return families, shares
    spread = np.sqrt(np.maximum(np.diag(tally.covariance), 1e-12))
    correlation = np.clip(tally.covariance / np.outer(spread, spread), 0, 1)
    noise = tally.claims[0].size ** -0.5
    clusters = [[voter] for voter in range(count)]
    while len(clusters) > 2:
        left, right = _closest(clusters, correlation)
        members = left + right
        clusters = [*(c for c in clusters if c not in (left, right)), members]
        shared = _shared_error(left, right, correlation, families, noise)
        if shared > _LEAST_SHARED_ERROR:
            families[members] = min(members)
            shares[members] /= 1 + shared * (shares[members].sum() - 1)
    return families, shares


def _closest(clusters: list[list[int]], correlation: Floats) -> tuple[list[int], list[int]]:
    """The two clusters with the highest mean correlation."""
    means = np.zeros((len(clusters), len(correlation)))
    for row, cluster in enumerate(clusters):
        means[row, cluster] = 1 / len(cluster)
    between = means @ correlation @ means.T
    np.fill_diagonal(between, -1)
    first, second = np.unravel_index(np.argmax(between), between.shape)
    return clusters[first], clusters[second]


def _shared_error(
    left: list[int], right: list[int], correlation: Floats, families: Ints, noise: float
) -> float:
    """The correlation of two clusters' errors, by the outside voter that explains most of it.

    Voters that agree because they are all right are thus not taken for copies, and neither is
    a camp whose only opponents are copies of each other.
    """
    outside = np.setdiff1d(np.arange(len(families)), left + right)
    among = correlation[np.ix_(outside, outside)]
    apart = (families[outside, None] != families[outside]) & (among < _MOST_ALIKE_WITNESSES)
    to_left, to_right = (correlation[np.ix_(side, outside)].mean(axis=0) for side in (left, right))
    through = (np.outer(to_left, to_right) + np.outer(to_right, to_left)) / 2
    direct = (among * apart).sum(axis=1)
    witnesses = direct > noise * np.sqrt(apart.sum(axis=1))
    if not witnesses.any():
        return 0.0
    explained = np.max((through * apart).sum(axis=1)[witnesses] / direct[witnesses])
    excess = correlation[np.ix_(left, right)].mean() - explained
    return float(excess / (1 - explained)) if excess > noise else 0.0
