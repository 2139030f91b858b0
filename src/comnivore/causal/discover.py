"""From a table to a fused graph and a verdict per feature."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from comnivore.arrays import Bools
from comnivore.causal.fusion.fuse import DEFAULT_FUSION, Fusion, check_fusion, fuse
from comnivore.causal.fusion.knowledge import Knowledge, check_knowledge
from comnivore.causal.result import Discovery, Verdict
from comnivore.causal.screening import Screening, screen
from comnivore.causal.variables import Variables, gather_variables
from comnivore.causal.verdicts import GraphVerdicts, collect_claims
from comnivore.errors import InputError
from comnivore.limits import check_limit
from comnivore.voters.registry import GRAPH_VOTERS, INVARIANCE_VOTERS
from comnivore.voters.vote import Vote
from comnivore.voters.voting import collect_votes

DEFAULT_VOTERS = ("pc", "fci", "ges", "iamb", "exact")
MOST_NODES = 500
MOST_SCREENED = 5_000
_TEMPERATURE = 3.0


def discover(
    table: Any,
    *,
    label: Any = None,
    environments: Any = None,
    nuisance: Any = None,
    voters: Sequence[Any] | None = None,
    fusion: Fusion = DEFAULT_FUSION,
    knowledge: Knowledge | None = None,
    seed: int = 0,
) -> Discovery:
    """Ask several causal discovery algorithms about a table, and fuse their graphs.

    `table` is a data frame or an array of shape (n, d). `label`, `environments` and `nuisance`
    each name a column or give one value a row; there may be several nuisances. With a label
    every feature gets a verdict. A voter is a name, "all", a function from a data frame to a
    graph, or a `Vote` that is already given.

    >>> import pandas as pd
    >>> rain, hose, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> garden = pd.DataFrame({"rain": rain, "hose": hose, "wet": rain + hose + noise})
    >>> discover(garden, label="wet").verdicts["verdict"].to_dict()
    {'rain': 'cause', 'hose': 'cause'}
    """
    check_fusion(fusion)
    variables = gather_variables(table, label, environments, nuisance)
    check_knowledge(knowledge, variables.names)
    screening = _screen(variables, knowledge, seed)
    names = tuple(compress(variables.names, screening.kept))
    votes = _vote(variables, screening.kept, voters, seed)
    untested = _untested(votes, names)
    graph = fuse_table_votes(votes, names, fusion, knowledge, seed)
    graph = replace(graph, notes=_notes(untested, screening.kept))
    if variables.label is None:
        if not graph.voters:
            reasons = "; ".join(f"{voter}: {why}" for voter, why in graph.abstentions.items())
            raise InputError(f"No voter could give a graph ({reasons}).")
        return graph
    claims = collect_claims(votes, names, variables.label)
    graph = replace(graph, label=variables.label, nuisances=variables.nuisances, claims=claims)
    features = _verdicts(GraphVerdicts(graph, votes, knowledge), variables, screening, untested)
    return replace(graph.among(variables.names), features=tuple(features))


def fuse_table_votes(
    votes: Sequence[Vote],
    names: Sequence[str],
    fusion: Fusion = DEFAULT_FUSION,
    knowledge: Knowledge | None = None,
    seed: int = 0,
) -> Discovery:
    """Fusion, told two things about voters on one table that their agreement cannot reveal.

    They read the same rows, so they are often wrong together and less sure than they look. And
    the other searches share their errors of direction, which exact search escapes.
    """
    return fuse(
        votes,
        names,
        fusion,
        knowledge=knowledge,
        directions_from="exact",
        temperature=_TEMPERATURE,
        seed=seed,
    )


def _screen(variables: Variables, knowledge: Knowledge | None, seed: int) -> Screening:
    width = len(variables.names)
    if variables.label is None:
        check_limit(width, MOST_NODES, "The table", "columns", "Name a label to screen them.")
        return Screening(np.ones(width, dtype=bool), np.zeros(width))
    check_limit(width, MOST_SCREENED, "The table", "columns")
    always = {variables.label, *variables.nuisances, *(knowledge.names() if knowledge else ())}
    return screen(variables, always, seed)


def _vote(variables: Variables, kept: Bools, voters: Sequence[Any] | None, seed: int) -> list[Vote]:
    voters = _choose_voters(voters, variables)
    votes = collect_votes(
        variables.frame if kept.all() else variables.frame.loc[:, kept],
        [voter for voter in voters if not isinstance(voter, Vote)],
        environments=variables.environments,
        label=variables.label,
        seed=seed,
    )
    return votes + [_cut_down(voter, kept) for voter in voters if isinstance(voter, Vote)]


def _choose_voters(voters: Any, variables: Variables) -> list[Any]:
    sites = variables.environments
    can_compare = variables.label is not None and sites is not None and len(sites.unique()) > 1
    invariance = INVARIANCE_VOTERS if can_compare else ()
    if voters is None:
        return [*DEFAULT_VOTERS, *invariance]
    chosen: list[Any] = []
    for voter in voters if isinstance(voters, list | tuple | set) else [voters]:
        is_all = isinstance(voter, str) and voter == "all"
        chosen += GRAPH_VOTERS + invariance if is_all else [voter]
    if not chosen:
        raise InputError("The list of voters is empty.")
    return sorted(chosen, key=str) if isinstance(voters, set) else chosen


def _cut_down(vote: Vote, kept: Bools) -> Vote:
    """A vote on all variables, as one on those that passed the screening."""
    arrays: dict[str, Any] = {}
    for field in ("marks", "covers", "moves"):
        if (array := getattr(vote, field)) is not None:
            if set(array.shape) != {len(kept)}:
                found = f"{field} of shape {array.shape}"
                raise InputError(f"Vote {vote.voter!r} has {found}, for {len(kept)} variables.")
            arrays[field] = array[np.ix_(*[kept] * array.ndim)]
    return replace(vote, **arrays)


def _untested(votes: Sequence[Vote], names: Sequence[str]) -> list[str]:
    """The variables on which no voter had anything to say."""
    seen = np.zeros(len(names), dtype=bool)
    for vote in votes:
        if vote.marks is not None:
            seen |= True if vote.covers is None else vote.covers.any(axis=0)
    return [names[i] for i in np.flatnonzero(~seen).tolist()]


def _verdicts(
    graph: GraphVerdicts, variables: Variables, screening: Screening, untested: Sequence[str]
) -> Iterator[Verdict]:
    """The graph's verdicts, except where the lack of an edge proves nothing."""
    nodes = np.cumsum(screening.kept) - 1
    for name, node, kept, related in zip(
        variables.names, nodes, screening.kept, screening.related.tolist(), strict=True
    ):
        if name == variables.label or name in variables.nuisances:
            continue
        unrelated = Verdict(name, "unrelated", 1 - related, "Screening found no tie to the label.")
        verdict = graph.verdict(node) if kept else unrelated
        if verdict.verdict != "unrelated":
            yield verdict
        elif name in untested and variables.frame[name].nunique() < 2:
            yield Verdict(name, "unrelated", 1.0, "It never varies.")
        elif name in untested or variables.label in untested:
            yield Verdict(name, "undecided", 0.5, "No voter could test it.")
        elif related > 0.5 and not (kept and graph.explains(node)):
            why = "the graph does not show how" if kept else "stronger columns filled the graph"
            yield Verdict(name, "undecided", related, f"It goes with the label, but {why}.")
        else:
            yield verdict


def _notes(untested: Sequence[str], kept: Bools) -> tuple[str, ...]:
    notes = []
    if not kept.all():
        notes.append(f"Screening kept {kept.sum()} of {len(kept)} columns; the rest have no edges.")
    if untested:
        notes.append(f"These vary too little, or in too few rows, to test: {', '.join(untested)}.")
    return tuple(notes)
