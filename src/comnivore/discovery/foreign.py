"""Other libraries' graphs as votes. None of those libraries is imported."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from comnivore.errors import InputError
from comnivore.voters.graph import marks_from_adjacency
from comnivore.voters.vote import Mark, Marks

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
    names: tuple[str, ...] | None = None


def read_graph(graph: Any, subject: str) -> Graph:
    """An array, a data frame, a NetworkX graph, or a result of causal-learn or gCastle."""
    graph = _unwrap(graph)
    if hasattr(graph, "get_node_names"):
        return _from_causal_learn(graph)
    if hasattr(graph, "is_directed"):
        import networkx as nx

        return _named(_read_matrix(nx.to_numpy_array(graph, weight=None), subject), list(graph))
    if isinstance(graph, pd.DataFrame) and {*graph.index} == {*graph.columns}:
        graph = graph.loc[graph.columns]
    return _named(_read_matrix(graph, subject), getattr(graph, "columns", None))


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
    if hasattr(result, "adjacency_matrix_"):  # LiNGAM, whose rows are the effects
        return result.adjacency_matrix_.T
    if hasattr(result, "edge_probability"):  # our own
        return pd.DataFrame(result.adjacency, result.names, result.names)
    return getattr(result, "G", getattr(result, "causal_matrix", result))


def _from_causal_learn(graph: Any) -> Graph:
    """Its `graph[i, j]` is the mark at i's end, and unnamed nodes are X1, X2 and so on."""
    marks = np.vectorize(_ENDPOINTS.get, otypes=[np.int8])(graph.graph.T)
    names = graph.get_node_names()
    return _named(marks, None if names == [f"X{i + 1}" for i in range(len(names))] else names)


def _named(marks: Marks, names: Any) -> Graph:
    return Graph(marks, None if names is None else tuple(map(str, names)))


def _read_matrix(given: Any, subject: str) -> Marks:
    matrix = np.asarray(given.toarray() if hasattr(given, "toarray") else given)
    if matrix.ndim != 2 or len(matrix) != len(matrix.T) or matrix.dtype.kind not in "biuf":
        found = f"{type(given).__name__} of shape {matrix.shape}"
        raise InputError(f"{subject} must be a graph or a square matrix of 0 and 1, not {found}.")
    for value in np.setdiff1d(matrix, [0, 1]):
        raise InputError(
            f"{subject} holds {value}, but an adjacency matrix holds only 0 and 1. Pass "
            "`weights != 0` for weights, and causal-learn's result itself for its end marks."
        )
    return marks_from_adjacency(matrix)
