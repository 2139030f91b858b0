from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from benchmarks.simulated_graphs import random_dag
from comnivore.voters.fci import FCI
from comnivore.voters.pc import PC
from comnivore.voters.vote import Mark


def true_ancestral_graph(dag, observed):
    """Two nodes are adjacent unless their ancestors separate them; a tail marks an ancestor."""
    graph = nx.DiGraph(dag)
    above = [nx.ancestors(graph, node) & set(range(observed)) for node in range(observed)]
    marks = np.zeros((observed, observed), dtype=np.int8)
    for x, y in combinations(range(observed), 2):
        if not nx.is_d_separator(graph, {x}, {y}, (above[x] | above[y]) - {x, y}):
            marks[x, y] = Mark.TAIL if y in above[x] else Mark.ARROW
            marks[y, x] = Mark.TAIL if x in above[y] else Mark.ARROW
    return marks


def with_hidden_causes(dag, pairs):
    full = np.pad(dag, (0, len(pairs)))
    for cause, pair in enumerate(pairs, len(dag)):
        full[cause, list(pair)] = 1
    return full


def random_hidden_dag(size, degree, hidden, seed):
    rng = np.random.default_rng(seed)
    pairs = [rng.choice(size, 2, replace=False) for _ in range(hidden)]
    return with_hidden_causes(random_dag(size, degree, rng), pairs)


def dag_with_a_distant_separator(size, seed):
    """Nodes 3 and 4 part only given node 0, which is adjacent to neither; the rest is random."""
    rng = np.random.default_rng(seed)
    dag = np.triu(rng.random((size, size)) < 0.2, k=1).astype(int)
    dag[:5, :5] = 0
    dag[[0, 0, 1, 2], [1, 2, 3, 4]] = 1
    order = np.concatenate([np.arange(5), 5 + rng.permutation(size - 5)])
    upstream = order[5 : 5 + (size - 5) // 2]
    dag[np.ix_(upstream, order[:5])] = rng.random((len(upstream), 5)) < 0.25
    dag[:, upstream] = 0
    return with_hidden_causes(dag, [(1, 4), (2, 3), rng.choice(size, 2, replace=False)])


def invariant_marks(true_marks):
    """By brute force: the marks shared by all ancestral graphs with the same separations."""
    size = len(true_marks)
    edges = np.argwhere(np.triu(true_marks))
    choices = np.indices([3] * len(edges)).reshape(len(edges), -1).T
    graphs = np.zeros((len(choices), size, size), dtype=np.int8)
    graphs[:, edges[:, 0], edges[:, 1]] = np.where(choices == 0, Mark.TAIL, Mark.ARROW)
    graphs[:, edges[:, 1], edges[:, 0]] = np.where(choices == 1, Mark.TAIL, Mark.ARROW)

    heads = graphs == Mark.ARROW
    causes = (graphs.mT == Mark.TAIL) | np.eye(size, dtype=bool)
    causes = np.linalg.matrix_power(causes, size)
    graphs = graphs[~(heads & causes.mT).any(axis=(1, 2))]
    same = graphs[(separations(graphs) == separations(true_marks[None])).all(axis=1)]
    return np.where((same == same[0]).all(axis=0), same[0], Mark.CIRCLE)


def separations(graphs):
    """Which partial correlations vanish in a linear model of each ancestral graph."""
    size = graphs.shape[1]
    weights = np.random.default_rng(0).uniform(0.3, 0.9, (size, size))
    shared = (graphs == Mark.ARROW) & (graphs.mT == Mark.ARROW)
    noise = 2 * np.eye(size) + shared * (weights + weights.T) / 4
    mixing = np.linalg.inv(np.eye(size) - weights * (graphs.mT == Mark.TAIL))
    covariance = mixing.mT @ noise @ mixing
    subsets = [list(s) for count in range(2, size + 1) for s in combinations(range(size), count)]
    precisions = [
        np.linalg.inv(covariance[:, s][:, :, s]).reshape(len(graphs), -1) for s in subsets
    ]
    return np.abs(np.hstack(precisions)) < 1e-12


def assert_sound(marks, true_marks):
    assert ((marks != Mark.NONE) == (true_marks != Mark.NONE)).all()
    assert ((marks == true_marks) | (marks == Mark.CIRCLE)).all()


# Rules 2 and 10 are seldom needed on five nodes; the last seeds need them.
@pytest.mark.parametrize("seed", [*range(25), 42, 47, 80, 82])
def test_every_mark_that_can_be_known_is_found(ask_oracle, seed):
    dag = random_hidden_dag(5, 2.4, 1 + seed % 2, seed)
    true_marks = true_ancestral_graph(dag, 5)

    assert (ask_oracle(FCI, dag, observed=5) == invariant_marks(true_marks)).all()


@pytest.mark.parametrize("seed", range(20))
def test_edges_and_marks_are_true_on_larger_graphs(ask_oracle, seed):
    dag = random_hidden_dag(12, 2.2, 4, seed)

    assert_sound(ask_oracle(FCI, dag, observed=12), true_ancestral_graph(dag, 12))


def test_an_ancestor_by_way_of_a_child_gets_its_tail(ask_oracle):
    dag = random_hidden_dag(7, 3, 0, seed=285)  # One of the few that need rule 8.

    marks = ask_oracle(FCI, dag)

    assert_sound(marks, true_ancestral_graph(dag, 7))
    directed = marks.T == Mark.TAIL
    assert not (directed @ directed & (marks.T == Mark.CIRCLE)).any()


def test_an_edge_that_only_distant_nodes_cut_is_cut(ask_oracle):
    missed_by_pc = 0
    for seed in range(30):
        dag = dag_with_a_distant_separator(10, seed)
        true_marks = true_ancestral_graph(dag, 10)
        assert_sound(ask_oracle(FCI, dag, observed=10), true_marks)
        missed_by_pc += np.count_nonzero(ask_oracle(PC, dag, 10)) > np.count_nonzero(true_marks)

    assert missed_by_pc >= 10
