from itertools import permutations

import networkx as nx
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from comnivore.causal.fusion.acyclic import annealed_order, best_order, heaviest_acyclic, is_acyclic

seeds = st.integers(0, 10_000)


def random_gain(size, seed, density=0.6):
    rng = np.random.default_rng(seed)
    return (
        rng.exponential(size=(size, size))
        * (rng.random((size, size)) < density)
        * (1 - np.eye(size))
    )


def worth(order, gain):
    return np.triu(gain[np.ix_(order, order)]).sum()


@given(st.integers(1, 8), seeds)
def test_cycles_are_found_as_networkx_finds_them(size, seed):
    arrows = random_gain(size, seed, density=0.2) > 0
    assert is_acyclic(arrows) == nx.is_directed_acyclic_graph(nx.DiGraph(arrows))


@given(st.integers(1, 6), seeds)
def test_small_graphs_are_solved_as_by_brute_force(size, seed):
    gain = random_gain(size, seed)
    arrows = heaviest_acyclic(gain)
    assert is_acyclic(arrows)
    assert np.isclose(gain[arrows].sum(), max(worth(o, gain) for o in permutations(range(size))))


def test_annealing_comes_within_a_hundredth_of_the_optimum():
    for seed in range(3):
        gain = random_gain(14, seed)
        assert worth(annealed_order(gain, 0), gain) > 0.99 * worth(best_order(gain), gain)


def test_a_long_cycle_loses_only_its_lightest_arrow():
    gain = np.roll(np.diag(np.r_[0.5, np.linspace(1, 2, 23)]), 1, axis=1)
    assert np.array_equal(heaviest_acyclic(gain), gain >= 1)
