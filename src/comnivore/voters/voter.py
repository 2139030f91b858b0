"""The kinds of voter. Any of them may raise `Abstention`."""

from collections.abc import Callable
from typing import Any, Protocol, TypeAlias

import pandas as pd

from comnivore.voters.correlations import Nodes
from comnivore.voters.statistics import TableStatistics
from comnivore.voters.vote import Marks, Vote

FrameVoter: TypeAlias = Callable[[pd.DataFrame], Any]
"""From one environment's rows to a graph, in any form that `fuse_graphs` takes."""


class GraphVoter(Protocol):
    """Searches for a graph in one environment's statistics."""

    @property
    def name(self) -> str: ...

    def search(self, nodes: Nodes) -> Marks:
        """The end marks between the nodes of `nodes.correlations`."""
        ...


class InvarianceVoter(Protocol):
    """Compares two or more environments, and says what it learns about the label."""

    @property
    def name(self) -> str: ...

    def compare(self, statistics: TableStatistics, label: int) -> Vote:
        """One vote on all variables, of which `label` is the label's position."""
        ...


Voter: TypeAlias = GraphVoter | InvarianceVoter | FrameVoter
