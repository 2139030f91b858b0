"""Votes as one array: what each voter claims of each pair of variables, in each environment."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from comnivore.arrays import Bools, Floats, Ints
from comnivore.voters.vote import Mark, Marks, Vote

# The claims about a pair i < j. Bit 0 is the adjacency matrix's entry [i, j], and bit 1 is [j, i].
ABSENT, FORWARD, BACKWARD, UNDIRECTED, SILENT = range(5)
STATES = 4
ENTRIES = np.array([[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]])
"""The two entries of each state."""


@dataclass(frozen=True)
class Tally:
    """The claims of the voters that returned a graph."""

    size: int
    voters: tuple[str, ...]
    claims: Ints
    """Shape (voters, environments, pairs), with the pairs in the order of `pairs(size)`."""

    @cached_property
    def indicators(self) -> Floats:
        """The claims one-hot, of shape (voters, environments, pairs, 4); silence is all zeros."""
        return np.eye(STATES + 1, STATES)[self.claims]

    @cached_property
    def entries(self) -> Floats:
        """Shape (voters, environments * pairs * 2): the adjacency matrices, 0 where silent."""
        return (self.indicators @ ENTRIES).reshape(len(self.voters), -1)

    @cached_property
    def spoken(self) -> Floats:
        """Shaped as `entries`: 1 where the voter made a claim."""
        return np.repeat(self.claims != SILENT, 2).reshape(len(self.voters), -1).astype(float)

    @cached_property
    def covariance(self) -> Floats:
        """Between voters, over the entries that both speak about; 0 where there are none."""
        shared = np.maximum(self.spoken @ self.spoken.T, 1)
        means = self.entries @ self.spoken.T / shared
        return np.asarray(self.entries @ self.entries.T / shared - means * means.T)


def count_votes(votes: Sequence[Vote], size: int) -> Tally:
    """A vote on all rows at once is repeated in every environment."""
    graphs = [vote for vote in votes if vote.marks is not None]
    voters = list(dict.fromkeys(vote.voter for vote in graphs))
    environments = list(dict.fromkeys(v.environment for v in graphs if v.environment is not None))
    first, second = pairs(size)
    claims = np.full((len(voters), max(len(environments), 1), len(first)), SILENT, dtype=np.int8)
    for vote in graphs:
        assert vote.marks is not None
        edges = _adjacency(vote.marks)
        said = edges[first, second] + 2 * edges[second, first]
        if vote.covers is not None:
            said = np.where(vote.covers[first, second], said, SILENT)
        where = slice(None) if vote.environment is None else environments.index(vote.environment)
        claims[voters.index(vote.voter), where] = said
    return Tally(size, tuple(voters), claims)


def _adjacency(marks: Marks) -> Bools:
    """An arrowhead at one end only gives a direction; any other edge sets both entries."""
    heads = marks == Mark.ARROW
    return np.asarray((marks != Mark.NONE) & ~(heads.T & ~heads))


def pairs(size: int) -> tuple[Ints, Ints]:
    """The indices i and j of every pair i < j."""
    first, second = np.nonzero(np.arange(size)[:, None] < np.arange(size))
    return first, second


def as_matrix(entries: Floats, size: int) -> Floats:
    """Values of shape (pairs, 2), laid out at [i, j] and [j, i]."""
    first, second = pairs(size)
    matrix = np.zeros((size, size))
    matrix[first, second], matrix[second, first] = entries.T
    return matrix
