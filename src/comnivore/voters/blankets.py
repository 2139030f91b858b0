"""Voters that first find each node's Markov blanket: its parents, children and their parents."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from comnivore.voters.correlations import Nodes
from comnivore.voters.independence import IndependenceSettings, IndependenceTest
from comnivore.voters.skeleton import Skeleton
from comnivore.voters.vote import Marks


@dataclass(frozen=True, kw_only=True)
class _BlanketVoter(IndependenceSettings, ABC):
    def search(self, nodes: Nodes) -> Marks:
        test = IndependenceTest(nodes.correlations, self)
        inside = np.zeros((test.size, test.size), dtype=bool)
        for target in range(test.size):
            inside[target, self.blanket(test, target)] = True
        # Nodes in each other's blanket are adjacent or share a child. Cutting the second kind
        # of edge finds every collider.
        return Skeleton.find(test, inside & inside.T).orient()

    @abstractmethod
    def blanket(self, test: IndependenceTest, target: int) -> list[int]:
        """The nodes given which `target` is independent of all others."""


@dataclass(frozen=True, kw_only=True)
class GrowShrink(_BlanketVoter):
    """GS (Margaritis and Thrun, 1999): admits dependent nodes in one order, then shrinks."""

    name: str = "gs"

    def blanket(self, test: IndependenceTest, target: int) -> list[int]:
        order = sorted(_outside(test, target, []), key=lambda x: -test.dependence(x, target, []))
        blanket: list[int] = []
        grew = True
        while grew:
            grew = False
            for node in order:
                if node not in blanket and test.dependence(node, target, blanket) > 0:
                    blanket.append(node)
                    grew = True
        return _shrink(test, target, blanket)


@dataclass(frozen=True, kw_only=True)
class IAMB(_BlanketVoter):
    """IAMB (Tsamardinos et al., 2003): always admits the most dependent node, then shrinks."""

    name: str = "iamb"

    def blanket(self, test: IndependenceTest, target: int) -> list[int]:
        blanket: list[int] = []
        while (node := _most_dependent(test, target, blanket)) is not None:
            blanket.append(node)
        return _shrink(test, target, blanket)


@dataclass(frozen=True, kw_only=True)
class InterIAMB(_BlanketVoter):
    """Inter-IAMB (Tsamardinos et al., 2003): IAMB that shrinks after every admission."""

    name: str = "inter-iamb"

    def blanket(self, test: IndependenceTest, target: int) -> list[int]:
        blanket: list[int] = []
        visited = set()
        while (node := _most_dependent(test, target, blanket)) is not None:
            blanket = _shrink(test, target, [*blanket, node])
            if frozenset(blanket) in visited:
                break
            visited.add(frozenset(blanket))
        return blanket


def _outside(test: IndependenceTest, target: int, blanket: list[int]) -> list[int]:
    return [node for node in range(test.size) if node != target and node not in blanket]


def _most_dependent(test: IndependenceTest, target: int, blanket: list[int]) -> int | None:
    outside = _outside(test, target, blanket)
    found = [(test.dependence(node, target, blanket), node) for node in outside]
    dependence, node = max(found, default=(0.0, 0))
    return node if dependence > 0 else None


def _shrink(test: IndependenceTest, target: int, blanket: list[int]) -> list[int]:
    for node in blanket:
        rest = [other for other in blanket if other != node]
        if test.dependence(node, target, rest) <= 0:
            blanket = rest
    return blanket
