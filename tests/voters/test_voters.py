"""What must hold for each of the nine graph voters."""

from functools import cache

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated_graphs import adjacency_from_marks, dense_table, simulate
from comnivore.voters.registry import GRAPH_VOTERS
from comnivore.voters.vote import Mark
from comnivore.voters.voting import collect_votes

pytestmark = pytest.mark.parametrize("voter", GRAPH_VOTERS)


def marks_of(frame, voter):
    [vote] = collect_votes(frame, [voter])
    return pd.DataFrame(vote.marks, frame.columns, frame.columns)


def edges_of(frame, voter):
    marks = marks_of(frame, voter)
    return {"".join(sorted(pair)) for pair, mark in marks.stack().items() if mark}


def mixed_table():
    frame = simulate(7, 800, degree=3, gaussian=False, seed=1).frame
    return frame.assign(x2=pd.qcut(frame["x2"], [0, 0.2, 0.5, 1], labels=list("abc")))


@cache
def mixed_marks(voter):
    return marks_of(mixed_table(), voter)


def collider_with_a_child(rows=2000):
    a, b, *noise = np.random.default_rng(0).normal(size=(4, rows))
    c = a + b + noise[0]
    return pd.DataFrame({"a": a, "b": b, "c": c, "d": 0.4 * c + noise[1]})


def test_a_known_graph_is_found(voter):
    marks = marks_of(collider_with_a_child(), voter)

    if voter.startswith("notears"):
        # Standardising hides direction from least squares, which may then tie a to b.
        assert marks.loc[["a", "b", "d"], "c"].all()
    else:
        start = Mark.CIRCLE if voter == "fci" else Mark.TAIL
        assert marks["c"].tolist() == [Mark.ARROW, Mark.ARROW, Mark.NONE, Mark.TAIL]
        assert marks.loc["c"].tolist() == [start, start, Mark.NONE, Mark.ARROW]
        assert np.count_nonzero(marks) == 6


def test_column_order_does_not_matter(voter):
    shuffled = mixed_table().sample(frac=1, axis=1, random_state=0)

    assert marks_of(shuffled, voter).reindex_like(mixed_marks(voter)).equals(mixed_marks(voter))


def test_units_and_the_names_of_levels_do_not_matter(voter):
    frame = mixed_table()
    frame[["x0", "x1", "x3", "x4"]] *= [1e9, -1e-9, 1.8, -3]
    frame["x3"] += 32
    frame["x2"] = frame["x2"].astype(str).map({"a": "z", "b": "x", "c": "y"})

    assert marks_of(frame, voter).equals(mixed_marks(voter))


def test_constant_and_empty_columns_get_no_edge_and_change_nothing(voter):
    rounding = np.resize([0.1 + 0.2, 0.3], 800)
    frame = mixed_table().assign(zero=0, tenth=0.1, rounding=rounding, word="same", empty=np.nan)

    [vote] = collect_votes(frame, [voter])

    assert (vote.marks == np.pad(mixed_marks(voter), (0, 5))).all()
    assert (vote.covers == np.pad(np.ones((7, 7), dtype=bool), (0, 5))).all()


def test_a_copy_shares_the_edges_of_its_original(voter):
    frame, before = mixed_table(), mixed_marks(voter)
    frame.insert(0, "copy", 32 - 1.8 * frame["x4"])
    frame["twin"] = frame["x2"].str.upper()

    marks = marks_of(frame, voter)

    assert marks.reindex_like(before).equals(before)
    for copy, original in [("copy", "x4"), ("twin", "x2")]:
        assert marks.loc[copy, original] == marks.loc[original, copy] == Mark.TAIL
        assert marks[copy].drop([copy, original]).equals(marks[original].drop([copy, original]))


def test_collinear_columns_keep_their_edges_and_gain_none(voter):
    a, b, noise, apart = np.random.default_rng(0).normal(size=(4, 2000))
    frame = pd.DataFrame({"a": a, "b": b, "s": a + b, "y": a + noise, "z": apart})

    edges = edges_of(frame, voter)

    assert {"as", "bs", "ay"} <= edges
    assert not any("z" in edge for edge in edges)
    assert edges_of(frame.iloc[:, ::-1], voter) == edges


def test_missing_cells_neither_empty_the_graph_nor_add_to_it(voter):
    frame = collider_with_a_child().assign(z=np.random.default_rng(1).normal(size=2000))
    holed = frame.mask(np.random.default_rng(2).random(frame.shape) < 0.15)
    holed.iloc[0, 0] = np.inf

    assert {"ac", "bc", "cd"} <= edges_of(holed, voter) <= edges_of(frame, voter)


def test_levels_are_not_read_as_numbers(voter):
    rng = np.random.default_rng(0)
    level = rng.integers(3, size=1500)
    frame = pd.DataFrame(
        {"l": pd.Categorical(level), "y": 2 * (level == 1) + rng.normal(size=1500)}
    )

    assert edges_of(frame.assign(z=rng.normal(size=1500)), voter) == {"ly"}


def test_no_edges_point_in_a_cycle(voter):
    for seed in range(2 if voter.startswith("notears") else 20):
        adjacency = adjacency_from_marks(marks_of(dense_table(12, 400, seed), voter).to_numpy())

        assert nx.is_directed_acyclic_graph(nx.DiGraph(adjacency & ~adjacency.T))
