"""The heaviest set of arrows without a directed cycle.

Every acyclic graph agrees with some order of its nodes, so the search is over orders.
"""

import numpy as np

from comnivore.arrays import Bools, Floats, Ints

MOST_EXACT = 15
_SWEEPS = 150


def heaviest_acyclic(gain: Floats, seed: int = 0) -> Bools:
    """The acyclic arrows with the greatest total `gain[i, j]`, which is never negative.

    Only nodes that share a cycle are searched: exactly where they are few, otherwise by annealing.

    >>> heaviest_acyclic(np.array([[0, 3, 0], [0, 0, 2], [1, 0, 0]])).astype(int).tolist()
    [[0, 1, 0], [0, 0, 1], [0, 0, 0]]
    """
    arrows = gain > gain.T
    if is_acyclic(arrows):
        return arrows
    from scipy.sparse.csgraph import connected_components

    _, components = connected_components(arrows, connection="strong")
    for component in np.flatnonzero(np.bincount(components) > 1):
        block = np.ix_(*[np.flatnonzero(components == component)] * 2)
        inner = gain[block]
        order = best_order(inner) if len(inner) <= MOST_EXACT else annealed_order(inner, seed)
        arrows[block] = _follows(order) & (inner > 0)
    return arrows


def is_acyclic(arrows: Bools) -> bool:
    """Peel off the nodes without a parent until none is left, or none can go."""
    left = np.ones(len(arrows), dtype=bool)
    while (with_parent := left @ arrows).any():
        if (with_parent == left).all():
            return False
        left = with_parent
    return True


def best_order(gain: Floats) -> Ints:
    """Dynamic programming over the sets of nodes that an order may start with."""
    size = len(gain)
    bits = 1 << np.arange(size)
    members = (np.arange(1 << size)[:, None] & bits) > 0
    into = members @ gain
    counts = members.sum(axis=1)
    best = np.zeros(1 << size)
    last = np.zeros(1 << size, dtype=int)
    for count in range(1, size + 1):
        sets = np.flatnonzero(counts == count)
        totals = np.where(members[sets], best[sets[:, None] ^ bits] + into[sets], -np.inf)
        best[sets], last[sets] = totals.max(axis=1), totals.argmax(axis=1)
    order, remaining = [], (1 << size) - 1
    while remaining:
        order.append(last[remaining])
        remaining ^= bits[order[-1]]
    return np.array(order[::-1])


def annealed_order(gain: Floats, seed: int) -> Ints:
    """Move one node at a time to a place drawn by its gain; return the best order seen."""
    rng = np.random.default_rng(seed)
    # The median, so that arrows which the user requires do not set the temperature.
    typical = np.median(gain[gain > 0])
    net = gain - gain.T
    best = order = np.argsort(-net.sum(axis=1), kind="stable")
    total = best_total = 0.0
    for temperature in typical * np.geomspace(1, 0.01, _SWEEPS):
        noise = temperature * rng.gumbel(size=gain.shape)
        for node in range(len(gain)):
            others = order[order != node]
            worth = np.concatenate([[0], np.cumsum(net[others, node])])
            place = np.argmax(worth + noise[node])
            total += worth[place] - worth[np.argmax(order == node)]
            order = np.concatenate([others[:place], [node], others[place:]])
            if total > best_total:
                best, best_total = order, total
    return best


def _follows(order: Ints) -> Bools:
    """`[i, j]` holds where i comes before j."""
    place = np.argsort(order)
    return np.asarray(place[:, None] < place)
