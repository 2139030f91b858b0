"""Fusion of graphs that were found elsewhere."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from comnivore.causal.fusion.fuse import DEFAULT_FUSION, Fusion, fuse
from comnivore.causal.fusion.knowledge import Knowledge, check_knowledge
from comnivore.causal.result import Discovery
from comnivore.causal.verdicts import GraphVerdicts, collect_claims
from comnivore.errors import InputError
from comnivore.voters.foreign import Graph, read_graph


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
    names are matched by name. One that lacks a node, or holds NaN, abstains on those edges.

    >>> chain = [[0, 1, 0], [0, 0, 1], [0, 0, 0]]
    >>> short = [[0, 1, 0], [0, 0, 0], [0, 0, 0]]
    >>> fuse_graphs([chain, chain, short]).adjacency.tolist() == chain
    True
    """
    if hasattr(graphs, "is_directed") or getattr(graphs, "ndim", 1) == 2:
        raise InputError("That is one graph. Give a list of graphs, or a mapping from names.")
    if not isinstance(graphs, Mapping):
        graphs = {f"graph {number}": graph for number, graph in enumerate(graphs, start=1)}
    if not graphs:
        raise InputError("There are no graphs to fuse.")
    read = {str(voter): read_graph(graph, repr(voter)) for voter, graph in graphs.items()}
    nodes = _node_names(list(read.values())) if names is None else tuple(map(str, names))
    votes = [graph.as_vote(voter, nodes) for voter, graph in read.items()]
    check_knowledge(knowledge, nodes)
    result = fuse(votes, nodes, fusion, knowledge=knowledge, seed=seed)
    if label is None:
        return result
    if (label := str(label)) not in nodes:
        raise InputError(f"The graphs have no node {label!r} to use as the label.")
    result = replace(result, label=label, claims=collect_claims(votes, nodes, label))
    verdicts = GraphVerdicts(result, votes, knowledge)
    features = tuple(verdicts.verdict(i) for i, name in enumerate(nodes) if name != label)
    return replace(result, features=features)


def _node_names(graphs: Sequence[Graph]) -> tuple[str, ...]:
    """The names in order of first appearance; nodes that are only numbered go by number."""
    named = [graph.names for graph in graphs if graph.names and not graph.numbered]
    if named:
        return tuple(dict.fromkeys(chain(*named)))
    size = next((len(graph.marks) for graph in graphs if graph.names is None), 0)
    numbers = {name for graph in graphs for name in graph.names or ()}
    return tuple(sorted({*numbers, *map(str, range(size))}, key=int))
