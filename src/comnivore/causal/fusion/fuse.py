"""Votes in, one graph out."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np
from scipy.special import softmax

from comnivore.arrays import Bools, Floats, Ints
from comnivore.causal.fusion.acyclic import heaviest_acyclic
from comnivore.causal.fusion.knowledge import Knowledge
from comnivore.causal.fusion.label_model import label_model_weights
from comnivore.causal.fusion.near_copies import find_families
from comnivore.causal.fusion.reliability import Reliability, measure_reliability
from comnivore.causal.fusion.tally import (
    ABSENT,
    BACKWARD,
    ENTRIES,
    FORWARD,
    HAMMING,
    UNDIRECTED,
    Tally,
    Weights,
    as_matrix,
    count_votes,
)
from comnivore.causal.fusion.triplets import equal_weights, log_odds_weights, reciprocal_weights
from comnivore.causal.result import Discovery
from comnivore.errors import InputError
from comnivore.voters.vote import Vote

Fusion = Literal["v", "g", "reciprocal", "majority"]
DEFAULT_FUSION: Fusion = "v"

_FUSERS: dict[str, Callable[[Tally, Ints], Weights]] = {
    "v": label_model_weights,
    "g": log_odds_weights,
    "reciprocal": reciprocal_weights,
    "majority": equal_weights,
}
_BASELINES = ("reciprocal", "majority")

# These are differences of log probability.
_SAY_ON_DIRECTION = 8.0
_LEAST_LEAD_OF_AN_ARROW = 0.4
_CERTAIN = 1e3
_RULED_OUT = 1e7


def check_fusion(fusion: str) -> None:
    if fusion not in _FUSERS:
        raise InputError(f"Unknown fusion {fusion!r}; choose from {', '.join(_FUSERS)}.")


def fuse(
    votes: Sequence[Vote],
    names: Sequence[str],
    fusion: Fusion = DEFAULT_FUSION,
    *,
    knowledge: Knowledge | None = None,
    directions_from: str | None = None,
    temperature: float = 1.0,
    seed: int = 0,
) -> Discovery:
    """Fuse graphs on the variables `names` into one, without verdicts.

    The voter named by `directions_from` has the main say on the direction of an edge, but no more
    than others on whether there is one. A `temperature` above 1 makes the probabilities less
    sure, and leaves the graph as it is.
    """
    check_fusion(fusion)
    size = len(names)
    tally = count_votes(votes, size)
    count, environments, pair_count = tally.claims.shape
    if count * environments < 2 or pair_count == 0:
        scores = -_CERTAIN * tally.indicators.sum(axis=(0, 1)) @ HAMMING
        voters = tuple(
            Reliability(name, np.nan, np.nan, np.nan, 1 / count) for name in tally.voters
        )
    else:
        baseline = fusion in _BASELINES
        families = np.arange(count) if baseline else find_families(tally)
        weights = _FUSERS[fusion](tally, families)
        scores = _scores(tally, weights, None if baseline else directions_from)
        voters = measure_reliability(tally, weights, families)
    scores = _within_the_votes(scores, tally)
    if knowledge is not None:
        scores -= _RULED_OUT * _ruled_out(*knowledge.matrices(names))
    belief = softmax(scores / temperature, axis=1)
    return Discovery(
        names=tuple(names),
        adjacency=_best_graph(scores, size, seed).astype(int),
        edge_probability=as_matrix(belief @ ENTRIES, size).clip(max=1),
        link_probability=as_matrix(1 - belief[:, [ABSENT, ABSENT]], size),
        voters=voters,
        abstentions=_abstentions(votes),
    )


def _scores(tally: Tally, weights: Weights, directions_from: str | None) -> Floats:
    """The log probability of each pair's states, up to a constant."""
    # A voter repeats some of its errors in every environment, so k of them count as sqrt(k).
    discount = np.sqrt(tally.claims.shape[1])
    scores: Floats = weights.prior + weights.evidence(tally).sum(axis=0) / discount
    if directions_from in tally.voters:
        said = tally.indicators[tally.voters.index(directions_from), :, :, 1:].sum(axis=0)
        swayed = scores[:, 1:] + _SAY_ON_DIRECTION * said / discount
        scores[:, 1:] = swayed + (scores[:, 1:].max(axis=1) - swayed.max(axis=1))[:, None]
    return scores


def _within_the_votes(scores: Floats, tally: Tally) -> Floats:
    """Keep the states that nobody claims below those that somebody does.

    A unanimous vote is thus never overturned, and a pair on which all are silent has no edge.
    """
    claimed = np.asarray(tally.indicators.any(axis=(0, 1)))
    silent = ~claimed.any(axis=1)
    claimed[:, UNDIRECTED] |= claimed[:, FORWARD] & claimed[:, BACKWARD]
    best = np.where(claimed, scores, -np.inf).max(axis=1, keepdims=True)
    capped = np.where(claimed, scores, np.minimum(scores, best - 1))
    capped[silent] = -_CERTAIN * HAMMING[ABSENT]
    return capped


def _ruled_out(required: Bools, forbidden: Bools) -> Bools:
    first, second = np.triu_indices(len(required), 1)
    must = np.column_stack([required[first, second], required[second, first]])
    must_not = np.column_stack([forbidden[first, second], forbidden[second, first]])
    return np.asarray(must @ (1 - ENTRIES.T) + (must_not | must[:, ::-1]) @ ENTRIES.T > 0)


def _best_graph(scores: Floats, size: int, seed: int) -> Bools:
    """The likeliest states that leave no directed cycle. A tie goes to the weaker claim."""
    scores = scores.round(6)
    either_way = scores[:, [FORWARD, BACKWARD]]
    weaker_way = either_way.min(axis=1)
    contested = weaker_way > scores[:, ABSENT]
    undirected = np.maximum(scores[:, UNDIRECTED], weaker_way + _LEAST_LEAD_OF_AN_ARROW * contested)
    gain = np.maximum(either_way - np.maximum(scores[:, ABSENT], undirected)[:, None], 0)
    arrows = heaviest_acyclic(as_matrix(gain, size), seed)
    open_ended = as_matrix(np.column_stack([undirected > scores[:, ABSENT]] * 2), size) > 0
    return np.asarray(arrows | (open_ended & ~arrows.T))


def _abstentions(votes: Sequence[Vote]) -> dict[str, str]:
    """The environments are named only where a voter answered in some others."""
    reasons = {}
    for voter in dict.fromkeys(vote.voter for vote in votes if vote.abstention):
        own = [vote for vote in votes if vote.voter == voter]
        if len({vote.abstention for vote in own}) == 1:
            reasons[voter] = str(own[0].abstention)
        else:
            parts = (f"in {vote.environment}, {vote.abstention}" for vote in own if vote.abstention)
            reasons[voter] = "; ".join(parts)
    return reasons
