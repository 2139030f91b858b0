"""Greedy equivalence search (Chickering, 2002)."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from heapq import merge

import numpy as np

from comnivore.voters import kernels
from comnivore.voters.budget import Budget, require_at_most, require_more_rows_than_columns
from comnivore.voters.correlations import Correlations, Nodes
from comnivore.voters.graph import PartialGraph, members, reachable
from comnivore.voters.score import ScoreSettings
from comnivore.voters.vote import Marks

_MOST_VARIABLES = 300
# Equivalent moves score the same but for rounding, which must not choose between them.
_DIGITS = 12

Move = tuple[float, int, int, int]
"""Minus the gain, the edge's tail and head, and the neighbours of the head that act as parents."""


@dataclass(frozen=True, kw_only=True)
class GES(ScoreSettings):
    """Adds the best edge to an equivalence class while the score rises, then removes likewise."""

    name: str = "ges"
    max_scores: int = 2_000_000

    def search(self, nodes: Nodes) -> Marks:
        require_at_most(_MOST_VARIABLES, nodes.correlations.size)
        require_more_rows_than_columns(nodes.correlations)
        search = _Search(nodes.correlations, self)
        while search.insert_best():
            search.graph.complete()
        while search.delete_best():
            search.graph.complete()
        return search.graph.marks()


class _Search:
    def __init__(self, correlations: Correlations, settings: GES) -> None:
        self.size = correlations.size
        self.graph = PartialGraph(np.zeros((self.size, self.size), dtype=bool))
        self._correlations = correlations
        self._prices = settings.edge_prices(correlations)
        self._budget = Budget(settings.max_scores, "local scores")
        room = len(correlations.matrix) + correlations.widths.max()
        self._scratch = np.empty(room, dtype=np.intp), np.empty((room, room))
        self._known_gains: dict[tuple[int, int], list[float]] = {}
        self._known_moves: dict[int, tuple[object, list[Move]]] = {}

    def insert_best(self) -> bool:
        onward = self.graph.onward()
        downstream = cache(lambda head, clique: reachable(head, onward, avoiding=clique))
        for _, tail, head, clique in self._ranked(self._insertions):
            if not downstream(head, clique) >> tail & 1:
                for node in members(clique & ~self.graph.adjacent[tail]):
                    self.graph.direct(node, head)
                self.graph.direct(tail, head)
                return True
        return False

    def delete_best(self) -> bool:
        graph = self.graph
        for _, tail, head, clique in self._ranked(self._deletions):
            graph.remove(tail, head)
            for node in members(graph.neighbours(head) & graph.adjacent[tail] & ~clique):
                graph.direct(head, node)
                if graph.neighbours(tail) >> node & 1:
                    graph.direct(tail, node)
            return True
        return False

    def _ranked(self, moves_into: Callable[[int], Iterator[Move]]) -> Iterator[Move]:
        """All moves that gain, best first. A head's are kept until its surroundings change."""
        graph = self.graph
        for head in range(self.size):
            neighbours = graph.neighbours(head)
            around = [graph.adjacent[node] for node in members(neighbours)] if neighbours else None
            state = moves_into, graph.adjacent[head], graph.parents[head], neighbours, around
            if head not in self._known_moves or self._known_moves[head][0] != state:
                self._known_moves[head] = state, sorted(moves_into(head))
        return merge(*(moves for _, moves in self._known_moves.values()))

    def _insertions(self, head: int) -> Iterator[Move]:
        graph = self.graph
        neighbours = graph.neighbours(head)
        for clique in self._cliques(neighbours):
            # The clique has to hold every neighbour of the head that is adjacent to the tail.
            barred = graph.adjacent[head]
            for node in members(neighbours & ~clique):
                barred |= graph.adjacent[node]
            for tail, gain in enumerate(self._gains(head, graph.parents[head] | clique)):
                if gain > 0 and not barred >> tail & 1:
                    yield -gain, tail, head, clique

    def _deletions(self, head: int) -> Iterator[Move]:
        graph = self.graph
        neighbours = graph.neighbours(head)
        for tail in members(graph.parents[head] | neighbours):
            for clique in self._cliques(neighbours & graph.adjacent[tail]):
                loss = self._gains(head, graph.parents[head] & ~(1 << tail) | clique)[tail]
                if loss < 0:
                    yield loss, tail, head, clique

    def _cliques(self, nodes: int) -> list[int]:
        cliques = [0]
        for node in members(nodes):
            apart = ~self.graph.adjacent[node]
            cliques += [clique | 1 << node for clique in cliques if not clique & apart]
            self._budget.spend(len(cliques))
        return cliques

    def _gains(self, head: int, parents: int) -> list[float]:
        """What each node would add to the score of `head` as one more parent."""
        if (head, parents) not in self._known_gains:
            self._budget.spend(self.size)
            nodes = np.array([*members(parents), head, head])
            gains = np.zeros(self.size)
            gains[nodes] = -np.inf
            matrix, starts = self._correlations.matrix, self._correlations.starts
            kernels.information_gains(matrix, starts, nodes, *self._scratch, gains)
            self._known_gains[head, parents] = (gains - self._prices[head]).round(_DIGITS).tolist()
        return self._known_gains[head, parents]
