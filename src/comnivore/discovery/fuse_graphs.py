"""Fusion of graphs that were found elsewhere."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from comnivore.discovery.foreign import Graph, read_graph
from comnivore.discovery.result import Discovery
from comnivore.discovery.verdicts import Judge, collect_claims
from comnivore.errors import InputError
from comnivore.fusion.fuse import DEFAULT_FUSION, Fusion, fuse
from comnivore.fusion.knowledge import Knowledge
from comnivore.voters.vote import Vote


def fuse_graphs(
    graphs: Iterable[Any] | Mapping[str, Any],
    *,
    names: Sequence[Any] | None = None,
    label: Any = None,
    fusion: Fusion = DEFAULT_FUSION,
    knowledge: Knowledge | None = None,
    seed: int = 0,
) -> Discovery:
    """Fuse graphs on the same variables, learning from their agreement how far to trust each.

    A graph is a 0/1 matrix in which [i, j] = 1 means i -> j, a NetworkX graph, or a result of
    causal-learn, gCastle or `discover`. A mapping names the voters. Graphs whose nodes have
    names are matched by name, and one that lacks a node abstains on its edges.

    >>> chain = [[0, 1, 0], [0, 0, 1], [0, 0, 0]]
    >>> short = [[0, 1, 0], [0, 0, 0], [0, 0, 0]]
    >>> fuse_graphs([chain, chain, short]).adjacency.tolist() == chain
    True
    """
    if not isinstance(graphs, Mapping):
        graphs = {f"graph {number}": graph for number, graph in enumerate(graphs, start=1)}
    if not graphs:
        raise InputError("There are no graphs to fuse.")
    read = {str(voter): read_graph(graph, repr(voter)) for voter, graph in graphs.items()}
    nodes = _node_names(list(read.values())) if names is None else tuple(map(str, names))
    votes = [_as_vote(voter, graph, nodes) for voter, graph in read.items()]
    known = knowledge and knowledge.matrices(nodes)
    fused = fuse(votes, len(nodes), fusion, known=known, seed=seed)
    result = Discovery.of(fused, nodes, votes)
    if label is None:
        return result
    if (label := str(label)) not in nodes:
        raise InputError(f"The graphs have no node {label!r} to use as the label.")
    judge = Judge(fused, votes, nodes, label, (), knowledge or Knowledge())
    features = tuple(judge.verdict(i) for i, name in enumerate(nodes) if name != label)
    claims = collect_claims(votes, nodes, label)
    return replace(result, label=label, features=features, claims=claims)


def _node_names(graphs: Sequence[Graph]) -> tuple[str, ...]:
    """The names in order of first appearance, or else the positions."""
    found = tuple(dict.fromkeys(name for graph in graphs for name in graph.names or ()))
    return found or tuple(map(str, range(len(graphs[0].marks))))


def _as_vote(voter: str, graph: Graph, nodes: tuple[str, ...]) -> Vote:
    own = graph.names or nodes
    if len(set(own)) != len(graph.marks) or len(own) != len(graph.marks):
        counts = f"{len(graph.marks)} nodes, where {len(set(own))} different ones are named"
        raise InputError(f"{voter!r} has {counts}.")
    for name in set(own) - set(nodes):
        raise InputError(f"{voter!r} has a node {name!r} that is not among the names.")
    block = np.ix_(*[[nodes.index(name) for name in own]] * 2)
    marks = np.zeros((len(nodes), len(nodes)), dtype=np.int8)
    covers = np.zeros(marks.shape, dtype=bool)
    marks[block], covers[block] = graph.marks, True
    return Vote(voter, marks, covers=covers)
