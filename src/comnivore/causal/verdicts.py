"""What each feature is to the label, read from the fused graph and the invariance votes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from comnivore.arrays import Floats, Ints
from comnivore.causal.fusion.knowledge import Knowledge
from comnivore.causal.fusion.tally import SILENT, count_votes
from comnivore.causal.result import Discovery, Verdict
from comnivore.voters.vote import Vote


@dataclass(frozen=True)
class _Paths:
    """The likeliest path from some starting nodes to every node."""

    probability: Floats
    """0 where there is none."""
    previous: Ints


class GraphVerdicts:
    """The verdict on any feature of one fused graph that has a label."""

    def __init__(
        self, graph: Discovery, votes: Sequence[Vote], knowledge: Knowledge | None
    ) -> None:
        names, edges, linked = graph.names, graph.adjacency, graph.link_probability
        self._names, self._label = names, names.index(graph.label)
        self._trusted, self._distrusted = (knowledge or Knowledge()).features(names)
        self._linked, self._arrows = linked, edges > edges.T
        self._moves = _share_that_moves(votes, len(names))
        self._has_nuisance = bool(graph.nuisances)
        directed = np.where(self._arrows, np.maximum(linked - graph.edge_probability.T, 1e-6), 0)
        either = np.where(edges, np.maximum(linked, 1e-6), 0)
        self._causes = _follow(directed.T, [self._label])
        self._effects = _follow(directed, [self._label])
        self._maybe_causes = _follow(either.T, [self._label])
        self._maybe_effects = _follow(either, [self._label])
        self._relatives = _follow(either, np.flatnonzero(self._maybe_causes.probability).tolist())
        # A nuisance is often measured from the features, so its own edges count either way.
        starts = [names.index(name) for name in graph.nuisances]
        directed[starts] = np.maximum(either, either.T)[starts]
        directed[:, self._label] = 0
        self._from_nuisance = _follow(directed, starts)

    def verdict(self, feature: int) -> Verdict:
        name = self._names[feature]
        return (name not in self._trusted and self._shortcut(feature)) or self._role(feature)

    def explains(self, feature: int) -> bool:
        """Whether the graph has a path along which the feature would go with the label."""
        return bool(self._relatives.probability[feature])

    def _shortcut(self, feature: int) -> Verdict | None:
        name = self._names[feature]
        if name in self._distrusted:
            return Verdict(name, "shortcut", 1.0, "It is distrusted.")
        if self._moves[feature] > 0.5:
            reason = "Its relation to the label moves between environments."
            return Verdict(name, "shortcut", float(self._moves[feature]), reason)
        probability = float(self._from_nuisance.probability[feature])
        if probability and not self._causes.probability[feature]:
            previous = self._from_nuisance.previous
            source = step = previous[feature]
            while previous[source] >= 0:
                source = previous[source]
            route = "" if step == source else f" through {self._names[step]}"
            reason = f"It is no cause of the label, and it follows {self._names[source]}{route}."
            return Verdict(name, "shortcut", probability, reason)
        return None

    def _role(self, feature: int) -> Verdict:
        name = self._names[feature]
        if probability := float(self._causes.probability[feature]):
            reason = f"It acts on the label {self._route(self._causes, feature)}."
            return Verdict(name, "cause", probability, reason)
        if probability := float(self._effects.probability[feature]):
            reason = f"The label acts on it {self._route(self._effects, feature)}"
            return Verdict(name, "stable effect", probability, reason + self._stability(feature))
        paths = max(self._maybe_causes, self._maybe_effects, key=lambda p: p.probability[feature])
        if probability := float(paths.probability[feature]):
            route = self._route(paths, feature)
            reason = f"It is linked to the label {route}, but the direction is open."
            return Verdict(name, "undecided", probability, reason)
        for effect in np.flatnonzero(self._arrows[feature] & self._arrows[self._label]).tolist():
            reason = (
                f"It is no cause or effect of the label, but both act on {self._names[effect]}, "
                "so it may help to predict."
            )
            return Verdict(name, "undecided", float(self._linked[feature, effect]), reason)
        probability = float(1 - self._linked[feature, self._label])
        return Verdict(name, "unrelated", probability, "It is no cause or effect of the label.")

    def _route(self, paths: _Paths, feature: int) -> str:
        step = paths.previous[feature]
        return "directly" if step == self._label else f"through {self._names[step]}"

    def _stability(self, feature: int) -> str:
        if self._names[feature] in self._trusted:
            return ", and it is trusted."
        if not np.isnan(self._moves[feature]):
            return ", in the same way in every environment."
        if self._has_nuisance:
            return ", and no nuisance does."
        return "; no environment or nuisance has put that to the test."


def collect_claims(
    votes: Sequence[Vote], names: Sequence[str], label: str
) -> dict[str, dict[str, str]]:
    """What each voter says of each variable and the label, in most environments."""
    tally = count_votes(votes, len(names))
    first, second = np.triu_indices(len(names), 1)
    target = names.index(label)
    claims: dict[str, dict[str, str]] = {voter: {} for voter in tally.voters}
    for pair in np.flatnonzero((first == target) | (second == target)):
        before = second[pair] == target
        words = ("none", *(("cause", "effect") if before else ("effect", "cause")), "linked")
        for voter, said in zip(tally.voters, tally.claims[:, :, pair].tolist(), strict=True):
            if spoken := [claim for claim in said if claim != SILENT]:
                feature = names[first[pair] if before else second[pair]]
                claims[voter][feature] = words[max(spoken, key=spoken.count)]
    for vote in votes:
        if vote.moves is not None:
            own = claims.setdefault(vote.voter, {})
            own |= {names[i]: "moves" for i in np.flatnonzero(vote.moves > 0.5).tolist()}
            for i in np.flatnonzero(vote.moves <= 0.5).tolist():
                own.setdefault(names[i], "holds")
    return claims


def _share_that_moves(votes: Sequence[Vote], size: int) -> Floats:
    """The mean over the invariance voters that speak; NaN where none does."""
    said = np.array([vote.moves for vote in votes if vote.moves is not None]).reshape(-1, size)
    speakers = (~np.isnan(said)).sum(axis=0)
    return np.asarray(np.nansum(said, axis=0) / np.where(speakers, speakers, np.nan))


def _follow(steps: Floats, starts: Sequence[int]) -> _Paths:
    """A path's probability is the product of `steps[i, j]` along it."""
    best, previous = np.zeros(len(steps)), np.full(len(steps), -1)
    best[list(starts)] = 1
    while True:
        offers = best[:, None] * steps
        better = offers.max(axis=0) > best
        if not better.any():
            return _Paths(best, previous)
        best[better], previous[better] = offers.max(axis=0)[better], offers.argmax(axis=0)[better]
