"""What a voter returns."""

from dataclasses import dataclass
from enum import IntEnum
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from comnivore.arrays import Bools, Floats

Marks: TypeAlias = NDArray[np.int8]


class Mark(IntEnum):
    """The mark at one end of an edge."""

    NONE = 0
    TAIL = 1
    ARROW = 2
    CIRCLE = 3


@dataclass(frozen=True)
class Vote:
    """One voter's graph for one environment, or its reason for abstaining."""

    voter: str
    marks: Marks | None = None
    """Shape (d, d). `marks[i, j]` is the mark at j's end: i -> j has ARROW there, TAIL at [j, i].

    An edge with a tail at both ends is undirected.
    """
    environment: str | None = None
    """None where the vote is on all rows at once."""
    covers: Bools | None = None
    """Shape (d, d), symmetric: the pairs that the voter speaks about. None means all."""
    moves: Floats | None = None
    """Shape (d,), from invariance tests: 1 where a feature's relation to the label moves
    materially between environments, 0 where it holds, NaN where the test cannot say."""
    abstention: str | None = None


class Abstention(Exception):
    """Raised by a voter that cannot answer. The message says why, and the run goes on."""
