"""The kinds of voter, and the built-in ones by name. Any voter may raise `Abstention`."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any, Protocol, TypeAlias, runtime_checkable

import pandas as pd

from comnivore.errors import InputError
from comnivore.voters.correlations import Nodes
from comnivore.voters.statistics import TableStatistics
from comnivore.voters.vote import Marks, Vote

# Each is imported, and compiled, only when it is used.
_GRAPH_VOTERS = {
    "pc": "pc:PC",
    "fci": "fci:FCI",
    "ges": "ges:GES",
    "gs": "blankets:GrowShrink",
    "iamb": "blankets:IAMB",
    "inter-iamb": "blankets:InterIAMB",
    "exact": "exact:ExactSearch",
    "notears": "notears:Notears",
    "notears-mlp": "notears_mlp:NotearsMLP",
}
_INVARIANCE_VOTERS = {
    "icp": "invariance.icp:ICP",
    "mechanism": "invariance.mechanism:MechanismTest",
}
_PLACES = _GRAPH_VOTERS | _INVARIANCE_VOTERS

GRAPH_VOTERS = tuple(_GRAPH_VOTERS)
INVARIANCE_VOTERS = tuple(_INVARIANCE_VOTERS)


@runtime_checkable
class GraphVoter(Protocol):
    def search(self, nodes: Nodes) -> Marks:
        """The end marks between the nodes of one environment."""


@runtime_checkable
class InvarianceVoter(Protocol):
    def compare(self, statistics: TableStatistics, label: int) -> Vote:
        """What two or more environments reveal about the variable at position `label`."""


Voter: TypeAlias = GraphVoter | InvarianceVoter | Callable[[pd.DataFrame], Any]
"""A function maps one environment's rows to a graph, in any form that `fuse_graphs` takes."""


def as_voter(voter: str | Voter) -> Voter:
    """A name gives that voter with its default settings; a voter is returned as it is."""
    if isinstance(voter, str) and voter.lower() in _PLACES:
        voter = resolve_name(f"comnivore.voters.{_PLACES[voter.lower()]}")
    if isinstance(voter, type):
        voter = voter()
    if isinstance(voter, GraphVoter | InvarianceVoter) or callable(voter):
        return voter
    found = repr(voter) if isinstance(voter, str | int) else f"A {type(voter).__name__}"
    raise InputError(f"{found} is not a voter. Use a function, or {', '.join(_PLACES)}.")
