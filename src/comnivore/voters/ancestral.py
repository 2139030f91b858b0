"""The rules that orient a partial ancestral graph, numbered as in Zhang (2008).

They are complete where rows were not selected by their values; rules 5 to 7 serve only that case.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from comnivore.voters.graph import as_matrix, as_sets, members, reachable
from comnivore.voters.skeleton import Skeleton
from comnivore.voters.vote import Mark, Marks


def orient_ancestral(skeleton: Skeleton) -> Marks:
    graph = _AncestralGraph(skeleton)
    for x, middle, y in skeleton.colliders():
        graph.arrows[middle] |= 1 << x | 1 << y
    while graph.place_arrows() or graph.place_tails():
        pass
    graph.break_cycles()
    marks = np.where(as_matrix(graph.tails).T, Mark.TAIL, Mark.CIRCLE * skeleton.edges)
    return np.where(as_matrix(graph.arrows).T, Mark.ARROW, marks).astype(np.int8)


class _AncestralGraph:
    """`arrows[b]` holds each a whose edge ends at b in an arrowhead; `tails` likewise."""

    def __init__(self, skeleton: Skeleton) -> None:
        self.separators = skeleton.separators
        self.adjacent = as_sets(skeleton.edges)
        self.arrows = [0] * len(self.adjacent)
        self.tails = [0] * len(self.adjacent)

    def place_arrows(self) -> bool:
        """One pass of rules 1 to 4; says whether a mark changed."""
        before = self.arrows + self.tails
        for b, c in self._circles():
            if self.arrows[b] & ~self.adjacent[c] and not self.tails[c] >> b & 1:
                self._direct(b, c)  # Rule 1
            elif self._follows_arrows(c, b) or self._faces_collider(c, b):
                self.arrows[b] |= 1 << c
            elif (start := self._discriminating_start(b, c)) is not None:
                if self.separators[min(start, c), max(start, c)][1] >> b & 1:
                    self._direct(b, c)
                else:
                    self.arrows[b] |= 1 << c
                    self.arrows[c] |= 1 << b
        return before != self.arrows + self.tails

    def place_tails(self) -> bool:
        """One pass of rules 8 to 10; says whether a mark changed."""
        before = self.tails.copy()
        for a, c in self._circles():
            if self.arrows[c] >> a & 1 and self._is_ancestor(a, c):
                self._direct(a, c)
        return before != self.tails

    def break_cycles(self) -> None:
        """Mistaken tests can point edges in a cycle. The one that closes it gets two heads."""
        onward = [0] * len(self.adjacent)
        for head in range(len(onward)):
            for tail in members(self.arrows[head]):
                if self.arrows[tail] >> head & 1:
                    continue
                if reachable(head, onward) >> tail & 1:
                    self.arrows[tail] |= 1 << head
                else:
                    onward[tail] |= 1 << head

    def _circles(self) -> Iterator[tuple[int, int]]:
        """Each edge with a circle at its first node."""
        for node in range(len(self.adjacent)):
            for other in members(self._open(node)):
                yield node, other

    def _open(self, node: int) -> int:
        return self.adjacent[node] & ~self.arrows[node] & ~self.tails[node]

    def _parents(self, node: int) -> int:
        return sum(1 << a for a in members(self.arrows[node]) if self.tails[a] >> node & 1)

    def _direct(self, tail: int, head: int) -> None:
        self.tails[tail] |= 1 << head
        self.arrows[head] |= 1 << tail

    def _follows_arrows(self, a: int, c: int) -> bool:
        """Rule 2: a -> b *-> c, or a *-> b -> c."""
        return any(
            self.arrows[b] >> a & 1 and (self.tails[a] >> b & 1 or self.tails[b] >> c & 1)
            for b in members(self.arrows[c] & self.adjacent[a])
        )

    def _faces_collider(self, d: int, b: int) -> bool:
        """Rule 3: a *-> b <-* c and a *-o d o-* c, with a and c apart."""
        ends = self.arrows[b] & self._open(d)
        return any(ends & ~self.adjacent[a] != 1 << a for a in members(ends))

    def _discriminating_start(self, b: int, c: int) -> int | None:
        """Rule 4: a node apart from c that reaches b through colliders that are parents of c."""
        parents = self._parents(c)
        path = [a for a in members(parents) if self.arrows[a] >> b & 1]
        for collider in path:
            for node in members(self.arrows[collider] & ~(1 << b | 1 << c)):
                if not self.adjacent[c] >> node & 1:
                    return node
                if parents >> node & 1 and self.arrows[node] >> collider & 1 and node not in path:
                    path.append(node)
        return None

    def _is_ancestor(self, a: int, c: int) -> bool:
        parents = self._parents(c)
        if self.tails[a] & parents:
            return True  # Rule 8
        firsts = self.adjacent[a] & ~self.arrows[a] & ~(1 << c)
        reach = {first: self._uncovered_reach(a, first) for first in members(firsts)}
        if any(reach[first] >> c & 1 for first in members(firsts & ~self.adjacent[c])):
            return True  # Rule 9
        leading = [first for first in reach if reach[first] & parents]
        return any(  # Rule 10
            not self.adjacent[one] >> other & 1
            and ((reach[one] | reach[other]) & parents).bit_count() > 1
            for one, other in combinations(leading, 2)
        )

    def _uncovered_reach(self, start: int, first: int) -> int:
        """The ends of paths from `start` by `first` that pass no shield and no opposing arrow."""
        steps = [(start, first)]
        seen = set(steps)
        reached = 0
        for previous, node in steps:
            reached |= 1 << node
            onward = self.adjacent[node] & ~self.arrows[node] & ~self.adjacent[previous]
            for following in members(onward & ~(1 << previous | 1 << start)):
                if (node, following) not in seen:
                    seen.add((node, following))
                    steps.append((node, following))
        return reached
