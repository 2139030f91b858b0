"""Voters that make the same mistakes, found from the votes alone.

Two independent voters agree only through the truth, so their correlation is the product of their
correlations with it. Other voters reveal that product, and whatever exceeds it is shared error.
Voters that agree because they are all right are thus not taken for copies.
"""

import numpy as np

from comnivore.arrays import Floats, Ints
from comnivore.causal.fusion.tally import ENTRIES, LINKED, Tally

# Silencing a good majority does as much harm as heeding a poor one. So a cluster is a family only
# if it shares nearly all of its errors, or if it shares about half of them and is a crowd.
_NEARLY_ALL, _ABOUT_HALF = 0.8, 0.45
_FEWEST_IN_A_CROWD, _FEWEST_OUTSIDE_IT = 5, 3
_MOST_UNEVEN = 0.25
_ALIKE = 0.6


def find_families(tally: Tally) -> Ints:
    """A number for each voter, which near-copies have in common."""
    families = np.arange(len(tally.voters))
    if len(families) < 4:
        return families
    likeness = _Likeness(tally)
    clusters = [[voter] for voter in range(len(families))]
    while len(clusters) > 2:
        between = likeness.between(clusters)
        first, second = np.unravel_index(np.argmax(between), between.shape)
        members = clusters[first] + clusters[second]
        clusters = [*(cluster for cluster in clusters if cluster[0] not in members), members]
        explained = likeness.explained(members, families)
        shared = (between[first, second] - explained) / (1 - explained) if explained < 1 else 0.0
        if shared > _NEARLY_ALL or (shared > _ABOUT_HALF and likeness.is_crowd(clusters, families)):
            families[members] = min(members)
    return families


def shares_of(families: Ints) -> Floats:
    """The members of a family split one vote."""
    return np.asarray(1 / np.bincount(families)[families])


class _Likeness:
    """Correlations between voters, of their adjacency matrices and of their skeletons."""

    def __init__(self, tally: Tally) -> None:
        self._correlation = 0.6 * tally.correlation(ENTRIES) + 0.4 * tally.correlation(LINKED)
        self._density = np.diag(tally.mean_products(LINKED @ LINKED.T))
        self._noise = (2 * tally.claims[0].size) ** -0.5

    def between(self, clusters: list[list[int]]) -> Floats:
        """The mean correlation between each two clusters, and -1 on the diagonal."""
        means = np.zeros((len(clusters), len(self._correlation)))
        for row, cluster in enumerate(clusters):
            means[row, cluster] = 1 / len(cluster)
        between: Floats = means @ self._correlation @ means.T
        np.fill_diagonal(between, -1)
        return between

    def explained(self, members: list[int], families: Ints) -> float:
        """The most that independent members would correlate, as pairs of other voters witness."""
        others = np.delete(np.arange(len(families)), members)
        among = self._correlation[np.ix_(others, others)]
        # Each of two camps makes the other look like copies; the sparser is the likelier truth.
        denser = self._density[others] > self._density[members].mean()
        suspect = (among > _ALIKE) & denser & denser[:, None]
        shares = shares_of(families)[others]
        apart = families[others, None] != families[others]
        witnesses = (apart & ~suspect) * np.outer(shares, shares)
        weights = witnesses * among
        if not weights.any():
            return 1.0
        to_others = self._correlation[members][:, others].mean(axis=0)
        through = np.average(np.outer(to_others, to_others), weights=weights)
        direct = np.average(among, weights=weights) - self._noise / np.sqrt(witnesses.sum() / 2)
        return float(through / direct) if direct > through else 1.0

    def is_crowd(self, clusters: list[list[int]], families: Ints) -> bool:
        """Whether the last cluster looks like noisy copies of one source, not a union of camps."""
        members = clusters[-1]
        outside = len(set(np.delete(families, members)))
        if len(members) < _FEWEST_IN_A_CROWD or outside < _FEWEST_OUTSIDE_IT:
            return False
        inner = self._correlation[np.ix_(members, members)][np.triu_indices(len(members), 1)]
        gap = inner.mean() - self.between(clusters)[-1].max()
        return bool(len(set(families[members])) == len(members) or inner.std() < _MOST_UNEVEN * gap)
