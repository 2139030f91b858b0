"""Votes in, one graph out."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np
from scipy.special import logit, softmax

from comnivore.arrays import Bools, Floats, Ints
from comnivore.errors import InputError
from comnivore.fusion.acyclic import heaviest_acyclic
from comnivore.fusion.fused import Fused, Reliability
from comnivore.fusion.label_model import label_model_evidence
from comnivore.fusion.near_copies import find_families
from comnivore.fusion.tally import (
    ABSENT,
    BACKWARD,
    ENTRIES,
    FORWARD,
    UNDIRECTED,
    Tally,
    as_matrix,
    count_votes,
    pairs,
)
from comnivore.fusion.triplets import log_odds_evidence, majority_evidence, reciprocal_evidence
from comnivore.voters.vote import Vote

Fusion = Literal["g", "v", "reciprocal", "majority"]
DEFAULT_FUSION: Fusion = "v"

_FUSERS: dict[str, Callable[[Tally, Ints, Floats], tuple[Floats, Floats]]] = {
    "g": log_odds_evidence,
    "v": label_model_evidence,
    "reciprocal": reciprocal_evidence,
    "majority": majority_evidence,
}
# Taken from a state's log probability. What the user rules out weighs more than any votes.
_UNSUPPORTED = 1e3
_RULED_OUT = 1e9


def check_fusion(fusion: str) -> None:
    if fusion not in _FUSERS:
        raise InputError(f"Unknown fusion {fusion!r}; choose from {', '.join(_FUSERS)}.")


def fuse(
    votes: Sequence[Vote],
    size: int,
    fusion: Fusion = DEFAULT_FUSION,
    known: tuple[Bools, Bools] | None = None,
    seed: int = 0,
) -> Fused:
    """Fuse graphs on `size` variables. `known` holds the required and the forbidden arrows."""
    check_fusion(fusion)
    tally = count_votes(votes, size)
    scores, voters = _weigh(tally, fusion)
    scores = scores - _UNSUPPORTED * _unsupported(tally)
    if known is not None:
        scores = scores - _RULED_OUT * _ruled_out(*known)
    belief = softmax(scores, axis=1)
    linked = as_matrix((1 - belief[:, [ABSENT, ABSENT]]), size)
    return Fused(_best_graph(scores, size, seed), as_matrix(belief @ ENTRIES, size), linked, voters)


def _weigh(tally: Tally, fusion: Fusion) -> tuple[Floats, tuple[Reliability, ...]]:
    """The log probability of each pair's states, up to a constant, and the reliabilities."""
    count, environments, pair_count = tally.claims.shape
    if count == 0 or pair_count == 0 or count == environments == 1:
        unknown = (Reliability(name, np.nan, np.nan, np.nan, 1 / count) for name in tally.voters)
        return np.zeros((pair_count, len(ENTRIES))), tuple(unknown)
    alone = np.arange(count), np.ones(count)
    families, shares = find_families(tally) if fusion in ("g", "v") else alone
    prior, evidence = _FUSERS[fusion](tally, families, shares)
    voters = _reliabilities(tally, softmax(prior + evidence, axis=2), families, shares, fusion)
    # A voter repeats some of its errors in every environment, so k of them count as sqrt(k).
    return prior + evidence.sum(axis=0) / np.sqrt(environments), voters


def _unsupported(tally: Tally) -> Bools:
    """The states that no vote speaks for, so that a unanimous vote is never overturned."""
    claimed = tally.indicators.any(axis=(0, 1))
    claimed[:, UNDIRECTED] |= claimed[:, FORWARD] & claimed[:, BACKWARD]
    claimed[:, ABSENT] |= ~claimed.any(axis=1)
    # Where an edge cannot be had as it was claimed, its other forms come before its absence.
    unsupported = (~claimed).astype(float)
    unsupported[:, FORWARD : BACKWARD + 1] /= 1 + claimed[:, [UNDIRECTED]]
    return unsupported


def _ruled_out(required: Bools, forbidden: Bools) -> Bools:
    first, second = pairs(len(required))
    must = np.column_stack([required[first, second], required[second, first]])
    must_not = np.column_stack([forbidden[first, second], forbidden[second, first]])
    must_not |= must[:, ::-1]
    return np.asarray(must @ (1 - ENTRIES.T) + must_not @ ENTRIES.T > 0)


def _best_graph(scores: Floats, size: int, seed: int) -> Bools:
    """The likeliest states that leave no directed cycle. A tie goes to the weaker claim."""
    scores = scores.round(9)
    without_arrow = scores[:, [ABSENT, UNDIRECTED]].max(axis=1, keepdims=True)
    gain = np.maximum(scores[:, [FORWARD, BACKWARD]] - without_arrow, 0)
    arrows = heaviest_acyclic(as_matrix(gain, size), seed)
    open_ended = (scores[:, UNDIRECTED] > scores[:, ABSENT]) | gain.all(axis=1)
    undirected = as_matrix(np.column_stack([open_ended] * 2), size) > 0
    return np.asarray(arrows | (undirected & ~arrows.T))


def _reliabilities(
    tally: Tally, belief: Floats, families: Ints, shares: Floats, fusion: Fusion
) -> tuple[Reliability, ...]:
    """Each voter's agreement with what the fuser believes of each environment."""
    counts = np.einsum("eps,vepc->vsc", belief, tally.indicators, optimize=True)
    sensitivity = _rate(counts[:, 1:, 1:].sum(axis=(1, 2)), counts[:, 1:].sum(axis=(1, 2)))
    specificity = _rate(counts[:, ABSENT, ABSENT], counts[:, ABSENT].sum(axis=1))
    arrows = counts[:, FORWARD : BACKWARD + 1, FORWARD : BACKWARD + 1]
    direction = _rate(np.trace(arrows, axis1=1, axis2=2), arrows.sum(axis=(1, 2)))
    worth = np.maximum(logit(sensitivity) + logit(specificity), 1e-9)
    weights = shares if fusion == "majority" else shares * worth
    rates = np.column_stack([sensitivity, specificity, direction, weights / weights.sum()])
    return tuple(
        Reliability(name, *rates[a].tolist(), near_copies=_relatives(a, tally.voters, families))
        for a, name in enumerate(tally.voters)
    )


def _rate(right: Floats, total: Floats) -> Floats:
    return (right + 0.5) / (total + 1)


def _relatives(voter: int, names: Sequence[str], families: Ints) -> tuple[str, ...]:
    return tuple(names[b] for b in np.flatnonzero(families == families[voter]) if b != voter)
