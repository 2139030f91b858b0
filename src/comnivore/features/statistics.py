"""How values go with groups of rows."""

import numpy as np

from comnivore.arrays import Bools, Floats, Ints


def cramers_v(counts: Floats | Ints) -> Floats:
    """From 0 to 1, for each table of counts in the last two axes. Empty lines do not count.

    >>> cramers_v(np.array([[[5, 0], [0, 5]], [[5, 5], [5, 5]]])).tolist()
    [1.0, 0.0]
    """
    down, across = counts.sum(axis=-1, keepdims=True), counts.sum(axis=-2, keepdims=True)
    excess = (counts**2 / np.maximum(down * across, 1e-12)).sum(axis=(-2, -1)) - 1
    sides = np.minimum((down > 0).sum(axis=(-2, -1)), (across > 0).sum(axis=(-2, -1)))
    return np.asarray(np.sqrt(np.maximum(excess, 0) / np.maximum(sides - 1, 1)))


def explained_variance(values: Floats, groups: Ints | Bools) -> Floats:
    """For each column, the share of its variance that lies between the groups."""
    left = without_group_means(values, groups).var(axis=0)
    return np.asarray(1 - (left + 1e-12) / (values.var(axis=0) + 1e-12))


def without_group_means(values: Floats, groups: Ints | Bools) -> Floats:
    """Each row less the mean of its group."""
    _, codes, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    members = np.equal.outer(np.arange(len(sizes)), codes).astype(np.float32)
    return np.asarray(values - (members @ values / sizes[:, None].astype(np.float32))[codes])


def sample_rows(rows: int, most: int, seed: int) -> Ints:
    """At most `most` of the numbers below `rows`, in order."""
    return np.sort(np.random.default_rng(seed).permutation(rows)[:most])
