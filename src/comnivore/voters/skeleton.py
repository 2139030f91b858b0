"""Edges that no set of other nodes cuts, and the colliders that the cutting sets reveal."""

from dataclasses import dataclass, field

import numpy as np

from comnivore.arrays import Bools, Ints
from comnivore.voters.graph import PartialGraph, as_sets, members
from comnivore.voters.independence import IndependenceTest
from comnivore.voters.vote import Marks


@dataclass
class Skeleton:
    """An undirected graph, with the reason for each edge that a test has cut."""

    test: IndependenceTest
    edges: Bools
    separators: dict[tuple[int, int], tuple[float, int]] = field(default_factory=dict)
    """For a pair, lower node first: the least dependence found, and the set that gave it."""

    @classmethod
    def find(cls, test: IndependenceTest, edges: Bools | None = None) -> "Skeleton":
        """Of `edges`, or of all, cut each whose ends are independent given neighbours of either.

        Small sets come first, and neighbours change only between sizes (Colombo and Maathuis,
        2014), so the order of the edges plays no part.
        """
        skeleton = cls(test, ~np.eye(test.size, dtype=bool) if edges is None else edges)
        for size in range(test.max_given + 1):
            pairs = np.argwhere(skeleton.edges if size else np.triu(skeleton.edges))
            if size >= skeleton.edges.sum(axis=1).max() or not skeleton._separate(pairs, size):
                break
        return skeleton

    def confirm_colliders(self) -> None:
        """Look for better separators of the pairs that imply a collider (Ramsey, 2016).

        A weak dependence through the middle node passes for none at first; a set that holds that
        node then separates better, and the collider goes.
        """
        ends = sorted({(x, y) for x, _, y in self.colliders()})
        if ends:
            largest = max(self.separators[pair][1].bit_count() for pair in ends)
            pairs = np.array(ends + [(y, x) for x, y in ends])
            for size in range(1, min(largest + 1, self.test.max_given) + 1):
                self._separate(pairs, size)

    def _separate(self, pairs: Ints, size: int) -> bool:
        """Try each pair against all sets of `size` neighbours of its first node, if affordable."""
        eligible = self.edges[pairs[:, 0]]
        eligible[np.arange(len(pairs)), pairs[:, 1]] = False
        if (found := self.test.weakest(pairs, eligible, size)) is None:
            return False
        weakest, given = found
        cut = weakest <= 0
        for dependence, (x, y), nodes in zip(
            weakest[cut].tolist(), pairs[cut].tolist(), given[cut].tolist(), strict=True
        ):
            pair = (x, y) if x < y else (y, x)
            if pair not in self.separators or dependence < self.separators[pair][0]:
                self.separators[pair] = dependence, sum(1 << node for node in nodes)
        x, y = pairs[cut].T
        self.edges[x, y] = self.edges[y, x] = False
        return True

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
        graph = PartialGraph(self.edges)
        for x, middle, y in self.colliders():
            ends = 1 << x | 1 << y
            if ends & ~graph.parents[middle] and not graph.descendants(middle) & ends:
                graph.direct(x, middle)
                graph.direct(y, middle)
        graph.apply_meek_rules()
        return graph.marks()
