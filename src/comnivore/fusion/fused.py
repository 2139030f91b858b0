"""What a fuser returns."""

from dataclasses import dataclass

from comnivore.arrays import Bools, Floats


@dataclass(frozen=True)
class Reliability:
    """How far one voter can be trusted, estimated without ground truth. NaN where unknown."""

    voter: str
    sensitivity: float
    """The share of true edges that it finds."""
    specificity: float
    """The share of unlinked pairs that it leaves unlinked."""
    direction: float
    """The share of its arrows that point the right way."""
    weight: float
    """Its share of the say. The weights add up to 1."""
    near_copies: tuple[str, ...] = ()
    """The voters that it shares one weight with."""


@dataclass(frozen=True)
class Fused:
    """One graph without a directed cycle, and the voters' reliabilities."""

    adjacency: Bools
    probability: Floats
    """`[i, j]` is that of i -> j or i - j, the two ways for `adjacency[i, j]` to hold."""
    linked: Floats
    """Symmetric: the probability of an edge of any kind."""
    voters: tuple[Reliability, ...]
