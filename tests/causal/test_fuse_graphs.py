import json
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from comnivore.causal.discover import discover
from comnivore.causal.fuse_graphs import fuse_graphs
from comnivore.errors import InputError

COLLIDER = np.array([[0, 0, 1], [0, 0, 1], [0, 0, 0]])
NAMED = pd.DataFrame(COLLIDER, list("abc"), list("abc"))


def edges(result):
    return set(result.to_networkx().edges)


@pytest.mark.parametrize(
    "graph",
    [
        COLLIDER.tolist(),
        COLLIDER == 1,
        sparse.csr_array(COLLIDER),
        nx.DiGraph([(1, 2), (0, 2)]),
        pd.DataFrame(COLLIDER).iloc[::-1],
        nx.MultiDiGraph([(1, 2), (0, 2), (0, 2)]),
        SimpleNamespace(adjacency_matrix_=-0.7 * COLLIDER.T),
        fuse_graphs([COLLIDER]),
        json.loads(fuse_graphs([COLLIDER]).to_json()),
    ],
)
def test_numbered_graphs_keep_their_positions(graph):
    assert np.array_equal(fuse_graphs([graph, COLLIDER]).adjacency, COLLIDER)


def test_named_graphs_are_matched_by_name():
    graphs = {"frame": NAMED, "networkx": nx.DiGraph([("b", "c"), ("a", "c")]), "array": COLLIDER}
    result = fuse_graphs(graphs, label="c")
    assert np.array_equal(result.adjacency, COLLIDER)
    assert list(result.reliability.index) == list(graphs)
    assert result.verdicts["verdict"].tolist() == ["cause", "cause"]


def test_a_graph_that_lacks_a_node_abstains_on_its_edges():
    part = nx.DiGraph([("a", "c")])
    assert edges(fuse_graphs([part, part, NAMED])) == {("a", "c"), ("b", "c")}


def test_nan_is_no_vote_against():
    unsure = np.where(COLLIDER, np.nan, 0)
    assert np.array_equal(fuse_graphs([unsure, unsure, COLLIDER]).adjacency, COLLIDER)


def test_an_undirected_graph_stays_undirected():
    assert edges(fuse_graphs([nx.Graph([("a", "b")])])) == {("a", "b"), ("b", "a")}


def test_causal_learn_s_results_are_read_the_right_way_round(clinic):
    pytest.importorskip("causallearn")
    from causallearn.search.ConstraintBased.FCI import fci
    from causallearn.search.ConstraintBased.PC import pc
    from causallearn.search.ScoreBased.ExactSearch import bic_exact_search
    from causallearn.search.ScoreBased.GES import ges

    table = clinic[["risk", "diet", "ill"]]
    values = table.to_numpy()
    named = pc(values, show_progress=False, node_names=list(table))
    for result in named, fci(values, show_progress=False), ges(values), bic_exact_search(values):
        assert np.array_equal(fuse_graphs([result]).adjacency, COLLIDER)
    assert edges(fuse_graphs([discover(table.iloc[:, ::-1]), named])) == edges(discover(table))


def test_gcastle_s_results_are_read_the_right_way_round(clinic):
    learner = pytest.importorskip("castle.algorithms").PC()
    learner.learn(clinic[["risk", "diet", "ill"]].to_numpy(), columns=list("abc"))
    assert edges(fuse_graphs([learner, learner.causal_matrix])) == {("a", "c"), ("b", "c")}


@pytest.mark.parametrize(
    ("graphs", "message"),
    [
        ([], "no graphs"),
        (COLLIDER, "one graph"),
        (nx.DiGraph([(0, 1)]), "one graph"),
        (["a -> b"], "square"),
        ([COLLIDER, np.eye(2)], "'graph 2' has 2 nodes"),
        ([COLLIDER - COLLIDER.T], "holds -1"),
        ([COLLIDER / 2], "holds 0.5"),
    ],
)
def test_what_is_not_a_graph_is_refused(graphs, message):
    with pytest.raises(InputError, match=message):
        fuse_graphs(graphs)


def test_numbered_networkx_graphs_may_leave_out_nodes_without_edges():
    graphs = [nx.DiGraph([(0, 1)]), nx.DiGraph([(3, 0), (0, 1)]), np.eye(4, k=1)]
    result = fuse_graphs(graphs)
    assert result.names == ("0", "1", "2", "3")
    assert result.adjacency[0, 1] == 1
