"""Votes as one array: what each voter claims of each pair of variables, in each environment."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import softmax

from comnivore.arrays import Bools, Floats, Ints
from comnivore.voters.vote import Mark, Marks, Vote

# The claims about a pair i < j. Bit 0 is the adjacency matrix's entry [i, j], and bit 1 is [j, i].
ABSENT, FORWARD, BACKWARD, UNDIRECTED, SILENT = range(5)
STATES = 4
MIRROR = [ABSENT, BACKWARD, FORWARD, UNDIRECTED]
"""Each state as seen from the other end of the pair."""
# Each state's two entries, and whether it links the pair.
ENTRIES = np.array([[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]])
LINKED = ENTRIES.max(axis=1, keepdims=True)
HAMMING = np.abs(ENTRIES[:, None] - ENTRIES).sum(axis=2)
"""The number of entries in which two states differ."""


@dataclass(frozen=True)
class Tally:
    """The claims of the voters that returned a graph."""

    voters: tuple[str, ...]
    claims: Ints
    """Shape (voters, environments, pairs), with the pairs in the order of `np.triu_indices`."""

    @cached_property
    def indicators(self) -> Floats:
        """The claims one-hot, of shape (voters, environments, pairs, 4); silence is all zeros."""
        return np.eye(STATES + 1, STATES)[self.claims]

    def mean_products(self, products: Floats) -> Floats:
        """For each two voters, the mean of `products[one's claim, the other's]`."""
        return np.asarray(np.einsum("acbd,cd->ab", self._joint, products))

    def correlation(self, values: Floats) -> Floats:
        """Between voters, of the numbers that `values`, of shape (4, k), gives to each claim.

        It is 0 where it would be negative or undefined.
        """
        means = self.mean_products(np.outer(values.mean(axis=1), np.ones(STATES)))
        covariance = self.mean_products(values @ values.T / values.shape[1]) - means * means.T
        spread = np.sqrt(np.maximum(np.diag(covariance), 1e-12))
        return np.asarray(np.clip(covariance / np.outer(spread, spread), 0, 1))

    def confusion(self, belief: Floats) -> Floats:
        """Shape (voters, 4 states, 4 claims): expected counts, given the states' probabilities."""
        return belief.reshape(-1, STATES).T @ self.indicators.reshape(len(self.voters), -1, STATES)

    @cached_property
    def _joint(self) -> Floats:
        """`[a, c, b, d]`: how often a claims c and b claims d, among pairs where both speak."""
        count = len(self.voters)
        columns = self.indicators.reshape(count, -1, STATES).transpose(0, 2, 1)
        flat = columns.reshape(count * STATES, -1)
        joint = (flat @ flat.T).reshape(count, STATES, count, STATES)
        return np.asarray(joint / np.maximum(joint.sum(axis=(1, 3), keepdims=True), 1))


@dataclass(frozen=True)
class Weights:
    """What a fuser learns: how much each claim by each voter speaks for each true state."""

    prior: Floats
    """Shape (4,): the log probability of each state before any vote."""
    claims: Floats
    """Shape (voters, 4 states, 4 claims): log likelihoods."""

    def evidence(self, tally: Tally) -> Floats:
        """Shape (environments, pairs, 4): the log likelihood of each state."""
        return np.tensordot(tally.indicators, self.claims, axes=([0, 3], [0, 2]))

    def belief(self, tally: Tally) -> Floats:
        """The same shape: the probability of each state, or all zeros where no voter speaks."""
        spoken = (tally.claims != SILENT).any(axis=0)
        return np.asarray(softmax(self.prior + self.evidence(tally), axis=2) * spoken[:, :, None])


def count_votes(votes: Sequence[Vote], size: int) -> Tally:
    """A vote on all rows at once is repeated in every environment."""
    graphs = [vote for vote in votes if vote.marks is not None]
    voters = list(dict.fromkeys(vote.voter for vote in graphs))
    environments = list(dict.fromkeys(v.environment for v in graphs if v.environment is not None))
    first, second = np.triu_indices(size, 1)
    claims = np.full((len(voters), max(len(environments), 1), len(first)), SILENT, dtype=np.int8)
    for vote in graphs:
        assert vote.marks is not None
        edges = _adjacency(vote.marks)
        said = edges[first, second] + 2 * edges[second, first]
        if vote.covers is not None:
            said = np.where(vote.covers[first, second], said, SILENT)
        where = slice(None) if vote.environment is None else environments.index(vote.environment)
        claims[voters.index(vote.voter), where] = said
    return Tally(tuple(voters), claims)


def _adjacency(marks: Marks) -> Bools:
    """An arrowhead at one end only gives a direction; any other edge sets both entries."""
    heads = marks == Mark.ARROW
    return np.asarray((marks != Mark.NONE) & ~(heads.T & ~heads))


def as_matrix(entries: Floats, size: int) -> Floats:
    """Values of shape (pairs, 2), laid out at [i, j] and [j, i]."""
    first, second = np.triu_indices(size, 1)
    matrix = np.zeros((size, size))
    matrix[first, second], matrix[second, first] = entries.T
    return matrix
