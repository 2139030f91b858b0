"""The test of conditional independence that PC, FCI and the blanket methods share."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import comb
from statistics import NormalDist

import numpy as np

from comnivore.arrays import Bools, Floats, Ints
from comnivore.errors import InputError
from comnivore.voters import kernels
from comnivore.voters.budget import Budget, require_at_most
from comnivore.voters.correlations import Correlations

_MOST_VARIABLES = 500
_ALWAYS_TRIED = 2


@dataclass(frozen=True, kw_only=True)
class IndependenceSettings:
    """Two variables are dependent where the test rejects and the effect is not negligible."""

    alpha: float = 0.01
    min_effect: float = 0.03
    """The least partial correlation that counts. At 0 the test alone decides."""
    max_given: int | None = None
    """The largest set to try when looking for one that separates two variables."""
    max_tests: int = 10_000_000
    """Sets of three or more are tried while half of this lasts; past all of it, voters abstain."""

    def __post_init__(self) -> None:
        if not 0 < self.alpha < 1:
            raise InputError(f"alpha must lie between 0 and 1, not {self.alpha!r}.")


class IndependenceTest:
    """Fisher's z for two numbers; Wilks' lambda where a categorical variable takes part.

    Results are standard errors beyond the limit: positive means dependent.
    """

    def __init__(self, correlations: Correlations, settings: IndependenceSettings) -> None:
        require_at_most(_MOST_VARIABLES, correlations.size)
        self.size = correlations.size
        self.max_given = self.size if settings.max_given is None else settings.max_given
        quantile = NormalDist().inv_cdf
        alpha, effect = settings.alpha, float(settings.min_effect)
        limits = -quantile(alpha / 2), -quantile(alpha), effect
        self._data = correlations.matrix, correlations.starts, correlations.shared_rows, limits
        self.budget = Budget(settings.max_tests, "independence tests")
        room = len(correlations.matrix) + correlations.widths.max()
        self._scratch = np.empty((4, room), dtype=np.intp)
        self._work = np.empty((room, room))

    def dependence(self, x: int, y: int, given: Iterable[int]) -> float:
        nodes = np.array([*given, x, y])
        self.budget.spend(_cost(len(nodes)))
        return kernels.dependence(*self._data, nodes, len(nodes), self._scratch[0], self._work)

    def weakest(self, pairs: Ints, eligible: Bools, size: int) -> tuple[Floats, Ints] | None:
        """Each pair's least dependence given `size` of its candidate nodes, and those nodes.

        None where sets of this size are too many to try. A node with dozens of neighbours has
        more than any budget allows, and the larger ones seldom cut an edge.
        """
        by_count = enumerate(np.bincount(eligible.sum(axis=1)).tolist())
        tests = _cost(size + 2) * sum(many * comb(count, size) for count, many in by_count)
        if size > _ALWAYS_TRIED and self.budget.spent + tests > self.budget.steps / 2:
            return None
        self.budget.spend(tests)
        weakest = np.full(len(pairs), np.inf)
        separators = np.zeros((len(pairs), size), dtype=np.intp)
        pairs = np.ascontiguousarray(pairs)
        kernels.separate(
            *self._data, pairs, eligible, size, self._scratch, self._work, weakest, separators
        )
        return weakest, separators


def _cost(nodes: int) -> int:
    """A test on many nodes takes as long as several on few, and counts as several."""
    return 1 + nodes**3 // 1000
