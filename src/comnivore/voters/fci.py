"""Fast causal inference (Spirtes, Meek and Richardson, 1995), which allows hidden causes."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from comnivore.voters.ancestral import orient_ancestral
from comnivore.voters.correlations import Nodes
from comnivore.voters.graph import as_sets, members
from comnivore.voters.independence import IndependenceSettings, IndependenceTest
from comnivore.voters.skeleton import Skeleton
from comnivore.voters.vote import Marks

# Enough for every set where the two ends have up to 9 other neighbours in all.
_MOST_SETS_AN_EDGE = 2500


@dataclass(frozen=True, kw_only=True)
class FCI(IndependenceSettings):
    """PC's skeleton, less the edges that only distant nodes cut, as a partial ancestral graph."""

    name: str = "fci"

    def search(self, nodes: Nodes) -> Marks:
        skeleton = Skeleton.find(IndependenceTest(nodes.correlations, self))
        _DistantSearch(skeleton).run()
        skeleton.confirm_colliders()
        return orient_ancestral(skeleton)


class _DistantSearch:
    """The possible-d-sep step, narrowed as in FCI+ (Claassen, Mooij and Heskes, 2013).

    With hidden causes, a separator may need nodes adjacent to neither end. If so, one is found
    among the sets made of some neighbours and, recursively, the separators of all pairs within.
    """

    def __init__(self, skeleton: Skeleton) -> None:
        self._skeleton, self._test = skeleton, skeleton.test
        self._adjacent = as_sets(skeleton.edges)
        self._separator = [[0] * self._test.size for _ in range(self._test.size)]
        for (x, y), (_, nodes) in skeleton.separators.items():
            self._separator[x][y] = self._separator[y][x] = nodes
        self._closures: dict[int, int] = {}

    def run(self) -> None:
        """One cut can reveal the separator for another, so passes repeat until none cuts."""
        cuts = [True]
        while any(cuts):
            edges = np.argwhere(np.triu(self._skeleton.edges)).tolist()
            cuts = [self._cut(x, y) for x, y in edges]

    def _cut(self, x: int, y: int) -> bool:
        for nodes in self._conditioning_sets(x, y):
            given = nodes & ~(1 << x | 1 << y)
            if self._test.dependence(x, y, members(given)) <= 0:
                given = self._minimise(x, y, given)
                if given.bit_count() <= self._test.max_given:
                    self._record(x, y, given)
                    return True
        return False

    def _record(self, x: int, y: int, given: int) -> None:
        self._skeleton.edges[x, y] = self._skeleton.edges[y, x] = False
        self._skeleton.separators[x, y] = self._test.dependence(x, y, members(given)), given
        self._separator[x][y] = self._separator[y][x] = given
        self._adjacent = as_sets(self._skeleton.edges)
        self._closures.clear()

    def _conditioning_sets(self, x: int, y: int) -> Iterator[int]:
        neighbours = self._adjacent[x] | self._adjacent[y]
        pending = [self._close(0, 1 << x | 1 << y | flanks) for flanks in self._flanks(x, y)]
        seen = set()
        for nodes in pending:
            if nodes not in seen:
                seen.add(nodes)
                self._test.budget.spend(self._test.size)  # Forming the set outlasts its test.
                yield nodes
                if len(pending) < _MOST_SETS_AN_EDGE:
                    others = members(neighbours & ~nodes)
                    pending.extend(self._close(nodes, 1 << other) for other in others)

    def _flanks(self, x: int, y: int) -> Iterator[int]:
        """Pairs that could be u <-> x and y <-> v, with u an ancestor of y and v one of x.

        An edge that only distant nodes cut always has such a pair.
        """
        for u, v in product(self._possible_flanks(x, y), self._possible_flanks(y, x)):
            apart = u != v and not self._adjacent[u] >> v & 1
            if apart and not self._separator[u][v] & (1 << x | 1 << y):
                yield 1 << u | 1 << v

    def _possible_flanks(self, near: int, far: int) -> Iterator[int]:
        for node in members(self._adjacent[near] & ~(1 << far)):
            separator = self._separator[node][far]
            if self._adjacent[far] >> node & 1 or (separator and not separator >> near & 1):
                yield node

    def _close(self, closed: int, more: int) -> int:
        """The least set with these nodes that holds the separator of each of its pairs."""
        start = nodes = closed | more
        while nodes != closed and nodes not in self._closures:
            newest = (nodes & ~closed).bit_length() - 1
            separators = self._separator[newest]
            for node in members(nodes):
                nodes |= separators[node]
            closed |= 1 << newest
        self._closures[start] = self._closures.get(nodes, nodes)
        return self._closures[start]

    def _minimise(self, x: int, y: int, given: int) -> int:
        previous = None
        while given != previous:
            previous = given
            for node in members(previous):
                if self._test.dependence(x, y, members(given & ~(1 << node))) <= 0:
                    given &= ~(1 << node)
        return given
