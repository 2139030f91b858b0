"""Edges that no set of other nodes cuts, and the colliders that the cutting sets reveal."""

from dataclasses import dataclass, field

import numpy as np

from comnivore.arrays import Bools
from comnivore.voters.graph import PartialGraph, as_sets, members
from comnivore.voters.independence import IndependenceTest
from comnivore.voters.vote import Marks


@dataclass
class Skeleton:
    """An undirected graph, with the reason for each edge that a test has cut."""

    edges: Bools
    separators: dict[tuple[int, int], tuple[float, int]] = field(default_factory=dict)
    """For a pair, lower node first: the least dependence found, and the set that gave it."""

    @classmethod
    def complete(cls, size: int) -> "Skeleton":
        return cls(~np.eye(size, dtype=bool))

    def thin(self, test: IndependenceTest, pools: Bools | None = None) -> None:
        """Cut each edge whose ends are independent given some nodes from the pool of either.

        Small sets come first. The pool of a node is by default its remaining neighbours, which
        change only between sizes (Colombo and Maathuis, 2014).
        """
        for size in range(test.max_given + 1):
            pairs = np.argwhere(self.edges if size else np.triu(self.edges))
            pool = (self.edges if pools is None else pools)[pairs[:, 0]]
            pool[np.arange(len(pairs)), pairs[:, 1]] = False
            if not (pool.sum(axis=1) >= size).any():
                return
            weakest, given = test.weakest(pairs, pool, size)
            cut = weakest <= 0
            found = zip(
                weakest[cut].tolist(), pairs[cut].tolist(), given[cut].tolist(), strict=True
            )
            # Both ends of an edge may find a separator; the better one is written last.
            for dependence, (x, y), nodes in sorted(found, reverse=True):
                self.separators[min(x, y), max(x, y)] = dependence, sum(1 << n for n in nodes)
            x, y = pairs[cut].T
            self.edges[x, y] = self.edges[y, x] = False

    def colliders(self) -> list[tuple[int, int, int]]:
        """Unshielded triples (x, middle, y) where x and y part without the middle, surest first."""
        adjacent = as_sets(self.edges)
        found = [
            (dependence, x, middle, y)
            for (x, y), (dependence, separator) in self.separators.items()
            for middle in members(adjacent[x] & adjacent[y] & ~separator)
        ]
        return [triple[1:] for triple in sorted(found)]

    def orient(self) -> Marks:
        """The equivalence class. A collider that contradicts surer ones is passed over."""
        graph = PartialGraph.undirected(self.edges)
        for x, middle, y in self.colliders():
            ends = 1 << x | 1 << y
            if ends & ~graph.parents[middle] and not graph.descendants(middle) & ends:
                graph.direct(x, middle)
                graph.direct(y, middle)
        graph.apply_meek_rules()
        return graph.marks()
