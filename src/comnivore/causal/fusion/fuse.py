"""Votes in, one graph out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import softmax

from comnivore.arrays import Bools, Floats, Ints
from comnivore.causal.fusion.acyclic import heaviest_acyclic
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
    pairs,
)
from comnivore.causal.fusion.triplets import equal_weights, log_odds_weights, reciprocal_weights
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
_ARBITERS_SAY = 8.0
_LEAST_LEAD_OF_AN_ARROW = 0.4
_CERTAIN = 1e3
_RULED_OUT = 1e7


@dataclass(frozen=True)
class Fused:
    """One graph without a directed cycle, and the voters' reliabilities."""

    adjacency: Bools
    probability: Floats
    """`[i, j]` is that of i -> j or i - j, the two ways for `adjacency[i, j]` to hold."""
    linked: Floats
    """Symmetric: the probability of an edge of any kind."""
    voters: tuple[Reliability, ...]


def check_fusion(fusion: str) -> None:
    if fusion not in _FUSERS:
        raise InputError(f"Unknown fusion {fusion!r}; choose from {', '.join(_FUSERS)}.")


def fuse(
    votes: Sequence[Vote],
    size: int,
    fusion: Fusion = DEFAULT_FUSION,
    *,
    known: tuple[Bools, Bools] | None = None,
    arbiter: str | None = None,
    temperature: float = 1.0,
    seed: int = 0,
) -> Fused:
    """Fuse graphs on `size` variables.

    `known` holds the required and the forbidden arrows. The voter named `arbiter` has the main
    say on the direction of an edge, but no more than others on whether there is one. A
    `temperature` above 1 makes the probabilities less sure, and leaves the graph as it is.
    """
    check_fusion(fusion)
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
        scores = _scores(tally, weights, None if baseline else arbiter)
        voters = measure_reliability(tally, weights, families)
    scores = _within_the_votes(scores, tally)
    if known is not None:
        scores -= _RULED_OUT * _ruled_out(*known)
    belief = softmax(scores / temperature, axis=1)
    linked = as_matrix(1 - belief[:, [ABSENT, ABSENT]], size)
    probability = as_matrix(belief @ ENTRIES, size).clip(max=1)
    return Fused(_best_graph(scores, size, seed), probability, linked, voters)


def _scores(tally: Tally, weights: Weights, arbiter: str | None) -> Floats:
    """The log probability of each pair's states, up to a constant."""
    # A voter repeats some of its errors in every environment, so k of them count as sqrt(k).
    discount = np.sqrt(tally.claims.shape[1])
    scores: Floats = weights.prior + weights.evidence(tally).sum(axis=0) / discount
    if arbiter in tally.voters:
        said = tally.indicators[tally.voters.index(arbiter), :, :, 1:].sum(axis=0)
        swayed = scores[:, 1:] + _ARBITERS_SAY * said / discount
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
    first, second = pairs(len(required))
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
