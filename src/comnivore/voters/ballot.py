"""Ask every voter about every environment."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from comnivore.errors import InputError
from comnivore.progress import track
from comnivore.voters.correlations import FEWEST_ROWS, Nodes, choose_nodes
from comnivore.voters.foreign import read_graph
from comnivore.voters.pools import pool_environments
from comnivore.voters.registry import GRAPH_VOTERS, INVARIANCE_VOTERS, as_voter
from comnivore.voters.statistics import Statistics, TableStatistics, gather_statistics
from comnivore.voters.vote import Abstention, Vote
from comnivore.voters.voter import GraphVoter, InvarianceVoter, Voter


@dataclass(frozen=True)
class Ballot:
    """The votes on a table's variables, and the statistics that they came from."""

    names: tuple[str, ...]
    votes: list[Vote]
    """By voter: one for each environment or pool of small ones; one from an invariance voter."""
    statistics: TableStatistics


def cast_votes(
    frame: pd.DataFrame,
    voters: Sequence[str | Voter] | None = None,
    *,
    environments: Any = None,
    label: str | None = None,
    seed: int = 0,
) -> Ballot:
    """Collect the votes on the columns of `frame`, of which `label` names one.

    Columns that do not hold numbers or dates are categorical. `environments` has one value a row.
    By default the nine graph voters are asked, and with a label and environments also the
    invariance voters.
    """
    statistics = gather_statistics(frame, environments, seed=seed)
    names = statistics.pooled.names
    if label is not None and str(label) not in names:
        raise InputError(f"The table has no column {label!r}.")
    position = None if label is None else names.index(str(label))
    if voters is None:
        can_compare = label is not None and len(statistics.environments) > 1
        voters = GRAPH_VOTERS + (INVARIANCE_VOTERS if can_compare else ())
    pooled: Sequence[tuple[str | None, Statistics]] = [(None, statistics.pooled)]
    parts = [*pool_environments(statistics).items()] or pooled
    questions = [
        (name, voter, environment, part)
        for name, voter in _by_name(voters).items()
        for environment, part in (pooled if _compares(voter) else parts)
    ]
    nodes_of = cache(choose_nodes)

    def ask(name: str, voter: Any, environment: str | None, part: Statistics) -> Vote:
        try:
            if _compares(voter):
                vote = _compare(voter, statistics, position)
            elif hasattr(voter, "search"):
                vote = _search(voter, nodes_of(part))
            else:
                vote = read_graph(voter(part.frame()), f"The answer of {name!r}").as_vote(
                    name, names
                )
        except (Abstention, np.linalg.LinAlgError) as reason:
            vote = Vote(name, abstention=str(reason))
        return replace(vote, voter=name, environment=environment)

    votes = [ask(*question) for question in track(questions, "Voting", len(questions))]
    return Ballot(names, votes, statistics)


def _by_name(voters: Sequence[str | Voter]) -> dict[str, Voter]:
    """Voters that share a name, such as PC at two levels, are numbered from the second on."""
    named = {}
    seen: Counter[str] = Counter()
    for voter in map(as_voter, voters):
        name = getattr(voter, "name", getattr(voter, "__name__", type(voter).__name__))
        seen[name] += 1
        named[name if seen[name] == 1 else f"{name} ({seen[name]})"] = voter
    return named


def _compares(voter: Voter) -> bool:
    return hasattr(voter, "compare")


def _compare(voter: InvarianceVoter, statistics: TableStatistics, label: int | None) -> Vote:
    if label is None or len(statistics.environments) < 2:
        raise Abstention("it needs a label and at least two environments")
    return voter.compare(statistics, label)


def _search(voter: GraphVoter, nodes: Nodes) -> Vote:
    if nodes.statistics.rows < FEWEST_ROWS:
        raise Abstention(f"it needs {FEWEST_ROWS} rows, and has {nodes.statistics.rows}")
    size = nodes.correlations.size
    marks = voter.search(nodes) if size > 1 else np.zeros((size, size), dtype=np.int8)
    return Vote(voter.name, nodes.spread(marks), covers=nodes.covers())
