"""Other libraries' graphs as votes. None of those libraries is imported."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from comnivore.arrays import Bools
from comnivore.errors import InputError
from comnivore.voters.graph import marks_from_adjacency
from comnivore.voters.vote import Mark, Marks, Vote

# causal-learn's Endpoint values; the last two are for a pair with both i -> j and i <-> j.
_ENDPOINTS = {
    0: Mark.NONE,
    -1: Mark.TAIL,
    1: Mark.ARROW,
    2: Mark.CIRCLE,
    4: Mark.TAIL,
    5: Mark.ARROW,
}


@dataclass(frozen=True)
class Graph:
    """End marks as in a `Vote`, and the nodes' names where the graph has its own."""

    marks: Marks
    known: Bools
    """The pairs that it speaks about."""
    names: tuple[str, ...] | None

    @property
    def numbered(self) -> bool:
        return all(name.isdecimal() for name in self.names or ())

    def as_vote(self, voter: str, nodes: tuple[str, ...]) -> Vote:
        """The same graph on `nodes`, silent about those that it lacks."""
        block = np.ix_(*[self._positions(voter, nodes)] * 2)
        marks = np.zeros((len(nodes), len(nodes)), dtype=np.int8)
        covers = np.zeros(marks.shape, dtype=bool)
        marks[block], covers[block] = self.marks, self.known
        return Vote(voter, marks, covers=covers)

    def _positions(self, voter: str, nodes: tuple[str, ...]) -> list[int]:
        own = nodes if self.names is None else self.names
        if not len(own) == len(set(own)) == len(self.marks):
            raise InputError(f"{voter!r} has {len(self.marks)} nodes, for {len(set(own))} names.")
        unknown = [name for name in own if name not in nodes]
        if not unknown:
            return [nodes.index(name) for name in own]
        if self.numbered and max(map(int, own)) < len(nodes):
            return list(map(int, own))
        raise InputError(f"{voter!r} has a node {unknown[0]!r} that is not among the names.")


def read_graph(graph: Any, subject: str) -> Graph:
    """An array, a data frame, a NetworkX graph, or a result of causal-learn or gCastle."""
    graph = _unwrap(graph)
    if hasattr(graph, "get_node_names"):
        return _from_causal_learn(graph)
    if hasattr(graph, "is_directed"):
        import networkx as nx

        return _read_matrix(nx.to_numpy_array(graph, weight=None) > 0, graph.nodes, subject)
    if isinstance(graph, pd.DataFrame) and {*graph.index} == {*graph.columns}:
        graph = graph.loc[graph.columns]
    return _read_matrix(graph, getattr(graph, "columns", None), subject)


def _unwrap(result: Any) -> Any:
    """The graph inside a fitted learner, or inside what a search returns."""
    if isinstance(result, pd.DataFrame):
        return result
    if isinstance(result, tuple) and result and hasattr(result[0], "get_node_names"):  # FCI
        return result[0]
    if isinstance(result, tuple) and len(result) == 2 and isinstance(result[1], dict):  # exact
        return result[0]
    if isinstance(result, dict) and "G" in result:  # GES
        return result["G"]
    if isinstance(result, dict) and "adjacency" in result and "names" in result:  # our JSON
        return pd.DataFrame(result["adjacency"], result["names"], result["names"])
    if hasattr(result, "adjacency_matrix_"):  # LiNGAM, whose rows are the effects
        return np.sign(np.abs(result.adjacency_matrix_.T))
    if hasattr(result, "edge_probability"):  # our own
        return pd.DataFrame(result.adjacency, result.names, result.names)
    return getattr(result, "G", getattr(result, "causal_matrix", result))


def _from_causal_learn(graph: Any) -> Graph:
    """Its `graph[i, j]` is the mark at i's end, and unnamed nodes are X1, X2 and so on."""
    marks = np.vectorize(_ENDPOINTS.get, otypes=[np.int8])(graph.graph.T)
    names = tuple(map(str, graph.get_node_names()))
    unnamed = names == tuple(f"X{i + 1}" for i in range(len(names)))
    return Graph(marks, np.ones(marks.shape, dtype=bool), None if unnamed else names)


def _read_matrix(given: Any, nodes: Any, subject: str) -> Graph:
    matrix = np.asarray(given.toarray() if hasattr(given, "toarray") else given)
    if matrix.ndim != 2 or len(matrix) != len(matrix.T) or matrix.dtype.kind not in "biuf":
        found = f"{type(given).__name__} of shape {matrix.shape}"
        raise InputError(f"{subject} must be a graph or a square matrix of 0 and 1, not {found}.")
    known = ~np.isnan(matrix + matrix.T)
    for value in np.setdiff1d(matrix[known], [0, 1]):
        raise InputError(
            f"{subject} holds {value}, but an adjacency matrix holds only 0 and 1. Pass "
            "`weights != 0` for weights, and causal-learn's result itself for its end marks."
        )
    names = None if nodes is None else tuple(map(str, nodes))
    return Graph(marks_from_adjacency((matrix == 1) & known), known, names)
