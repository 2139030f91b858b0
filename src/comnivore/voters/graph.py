"""Partially directed graphs and the rules that orient them. Sets of nodes are integers' bits."""

from functools import lru_cache
from typing import Any

import numpy as np

from comnivore.arrays import Bools
from comnivore.voters.vote import Mark, Marks


@lru_cache(maxsize=2**14)
def members(nodes: int) -> tuple[int, ...]:
    """The nodes of a set, in rising order. Searches ask for the same sets again and again.

    >>> members(0b1010)
    (1, 3)
    """
    found = []
    while nodes:
        found.append((nodes & -nodes).bit_length() - 1)
        nodes &= nodes - 1
    return tuple(found)


def as_sets(matrix: Bools) -> list[int]:
    """Each row as the set of its true columns."""
    packed = np.packbits(matrix, axis=1, bitorder="little")
    return [int.from_bytes(row.tobytes(), "little") for row in packed]


def as_matrix(sets: list[int]) -> Bools:
    """The square matrix whose rows are `sets`."""
    size = len(sets)
    packed = b"".join(nodes.to_bytes(size // 8 + 1, "little") for nodes in sets)
    rows = np.frombuffer(packed, np.uint8).reshape(size, size // 8 + 1)
    return np.unpackbits(rows, axis=1, count=size, bitorder="little").astype(bool)


def reachable(start: int, steps: list[int], avoiding: int = 0) -> int:
    """`start` and all that `steps`, a set for each node, lead to without entering `avoiding`."""
    seen = frontier = 1 << start
    while frontier:
        node = frontier.bit_length() - 1
        found = steps[node] & ~(seen | avoiding)
        frontier ^= 1 << node | found
        seen |= found
    return seen


def marks_from_adjacency(adjacency: Any) -> Marks:
    """[i, j] means i -> j, and an undirected edge sets both."""
    edges = np.asarray(adjacency, dtype=bool) & ~np.eye(len(adjacency), dtype=bool)
    return np.where(edges & ~edges.T, Mark.ARROW, Mark.TAIL * edges.T).astype(np.int8)


def equivalence_class(dag: Any) -> Marks:
    """The marks of the CPDAG of the DAG with this adjacency matrix."""
    edges = np.asarray(dag, dtype=bool)
    graph = PartialGraph(edges | edges.T)
    graph.parents, graph.children = as_sets(edges.T), as_sets(edges)
    graph.complete()
    return graph.marks()


class PartialGraph:
    """Directed and undirected edges, with no directed cycle. All start as undirected."""

    def __init__(self, skeleton: Bools) -> None:
        self.adjacent = as_sets(skeleton)
        self.parents, self.children = [0] * len(skeleton), [0] * len(skeleton)

    def marks(self) -> Marks:
        return marks_from_adjacency(as_matrix(self.onward()))

    def onward(self) -> list[int]:
        """For each node, its children and its neighbours."""
        return [near & ~up for near, up in zip(self.adjacent, self.parents, strict=True)]

    def neighbours(self, node: int) -> int:
        """The nodes joined to `node` by an undirected edge."""
        return self.adjacent[node] & ~self.parents[node] & ~self.children[node]

    def direct(self, tail: int, head: int) -> None:
        """Add the edge, or give it its direction."""
        self.adjacent[tail] |= 1 << head
        self.adjacent[head] |= 1 << tail
        self.children[tail] |= 1 << head
        self.parents[head] |= 1 << tail

    def remove(self, one: int, other: int) -> None:
        for sets in (self.adjacent, self.parents, self.children):
            sets[one] &= ~(1 << other)
            sets[other] &= ~(1 << one)

    def descendants(self, node: int) -> int:
        return reachable(node, self.children)

    def complete(self) -> None:
        """Become the CPDAG with the same skeleton and the same unshielded colliders."""
        for head, parents in enumerate(self.parents):
            for tail in members(parents):
                if parents & ~self.adjacent[tail] == 1 << tail:
                    self.parents[head] ^= 1 << tail
                    self.children[tail] ^= 1 << head
        self.apply_meek_rules(consistent=True)

    def apply_meek_rules(self, *, consistent: bool = False) -> None:
        """Direct every edge that the others compel (Meek, 1995).

        Mistaken tests can leave a graph that no DAG fits, where a rule would close a cycle. Such
        an edge is passed over; a graph known to be `consistent` is spared the check.
        """
        changed = True
        while changed:
            changed = False
            for tail in range(len(self.adjacent)):
                for head in members(self.neighbours(tail)):
                    if self._is_compelled(tail, head) and (
                        consistent or not self.descendants(head) >> tail & 1
                    ):
                        self.direct(tail, head)
                        changed = True

    def _is_compelled(self, tail: int, head: int) -> bool:
        if self.parents[tail] & ~self.adjacent[head] or self.children[tail] & self.parents[head]:
            return True
        between = self.neighbours(tail) & self.parents[head]
        return any(between & ~self.adjacent[node] != 1 << node for node in members(between))
