"""Ask every voter about every environment."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from comnivore.errors import InputError
from comnivore.progress import track
from comnivore.voters.correlations import FEWEST_ROWS, Nodes, choose_nodes
from comnivore.voters.foreign import read_graph
from comnivore.voters.pools import pool_environments
from comnivore.voters.registry import GraphVoter, InvarianceVoter, Voter, as_voter
from comnivore.voters.statistics import Statistics, gather_statistics
from comnivore.voters.vote import Abstention, Vote


def collect_votes(
    frame: pd.DataFrame,
    voters: Sequence[str | Voter],
    *,
    environments: Any = None,
    label: str | None = None,
    seed: int = 0,
) -> list[Vote]:
    """The votes on the columns of `frame`, of which `label` names one, in order of voter.

    An invariance voter gives one; any other, one for each environment or pool of small ones.
    Columns that do not hold numbers or dates are categorical. `environments` has one value a row.
    """
    statistics = gather_statistics(frame, environments, seed=seed)
    names = statistics.pooled.names
    if label is not None and label not in names:
        raise InputError(f"The table has no column {label!r}.")
    whole: Sequence[tuple[str | None, Statistics]] = [(None, statistics.pooled)]
    parts = [*pool_environments(statistics).items()] or whole
    questions = [
        (name, voter, environment, part)
        for name, voter in _by_name(voters).items()
        for environment, part in (whole if isinstance(voter, InvarianceVoter) else parts)
    ]
    nodes_of = cache(choose_nodes)

    def ask(name: str, voter: Voter, part: Statistics) -> Vote:
        if isinstance(voter, InvarianceVoter):
            if label is None or len(statistics.environments) < 2:
                raise Abstention("it needs a label and at least two environments")
            return voter.compare(statistics, names.index(label))
        if isinstance(voter, GraphVoter):
            return _search(name, voter, nodes_of(part))
        return read_graph(voter(part.frame()), f"The answer of {name!r}").as_vote(name, names)

    votes = []
    for name, voter, environment, part in track(questions, "Voting", len(questions)):
        try:
            vote = ask(name, voter, part)
        except (Abstention, np.linalg.LinAlgError) as reason:
            vote = Vote(name, abstention=str(reason))
        votes.append(replace(vote, voter=name, environment=environment))
    return votes


def _by_name(voters: Sequence[str | Voter]) -> dict[str, Voter]:
    """Voters that share a name, such as PC at two levels, are numbered from the second on."""
    named = {}
    seen: Counter[str] = Counter()
    for voter in map(as_voter, voters):
        name = getattr(voter, "name", getattr(voter, "__name__", type(voter).__name__))
        seen[name] += 1
        named[name if seen[name] == 1 else f"{name} ({seen[name]})"] = voter
    return named


def _search(name: str, voter: GraphVoter, nodes: Nodes) -> Vote:
    if nodes.statistics.rows < FEWEST_ROWS:
        raise Abstention(f"it needs {FEWEST_ROWS} rows, and has {nodes.statistics.rows}")
    size = nodes.correlations.size
    marks = voter.search(nodes) if size > 1 else np.zeros((size, size), dtype=np.int8)
    return Vote(name, nodes.spread(marks), covers=nodes.covers())
