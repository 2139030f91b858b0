import json

import pytest

from comnivore.causal.discover import discover

AWKWARD = 'a "b" <i>&amp;\\'


@pytest.fixture
def result(clinic):
    return discover(clinic.rename(columns={"diet": AWKWARD}), label="ill", voters=["pc"])


def test_json_is_strict_and_holds_the_graph(result):
    content = json.loads(result.to_json(), parse_constant=pytest.fail)
    assert content["adjacency"] == result.adjacency.tolist()
    assert content["verdicts"][1]["feature"] == AWKWARD
    assert len(content["edges"]) == 5


def test_dot_quotes_names_and_leaves_open_edges_without_arrows(result):
    dot = result.to_dot()
    assert r'"a \"b\" <i>&amp;\\" -> "ill"' in dot
    assert '"genes" -> "risk" [label="1.00", dir=none];' in dot


def test_networkx_gets_verdicts_and_both_ways_of_an_open_edge(result):
    graph = result.to_networkx()
    assert graph.nodes[AWKWARD]["verdict"] == "cause"
    assert set(graph.successors("risk")) == {"genes", "ill"}


def test_it_shows_itself_as_text_and_in_a_notebook(result):
    assert "risk -> ill (1.00)" in repr(result)
    assert "stable effect: fever, rash" in repr(result)
    assert "fever" in result._repr_html_()
    assert "<i>" not in result._repr_html_()
