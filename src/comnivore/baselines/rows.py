"""Rows as the trainers see them: scaled features, labels and groups."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from comnivore.arrays import Ints
from comnivore.features.candidate_sets import Features


@dataclass(frozen=True)
class ScaledRows:
    """A group is one class in one environment, or a whole environment in regression."""

    features: Features
    y: NDArray[Any]
    classes: int
    """0 for regression."""
    environments: Ints
    units: Ints

    @cached_property
    def groups(self) -> Ints:
        """Codes from 0, none of them unused."""
        cells = self.environments * self.classes + self.y if self.classes else self.environments
        return np.unique(cells, return_inverse=True)[1]

    @cached_property
    def group_sizes(self) -> Ints:
        return np.bincount(self.groups)

    @property
    def outputs(self) -> int:
        return max(self.classes, 1)

    def take(self, indices: Ints) -> "ScaledRows":
        return replace(
            self,
            features=self.features[indices],
            y=self.y[indices],
            environments=self.environments[indices],
            units=self.units[indices],
        )

    def balanced_batches(self, size: int, steps: int, seed: int) -> Iterator[Ints]:
        """Indices of shape (groups, m), about `size` in all, drawn with replacement. m is even."""
        rng = np.random.default_rng(seed)
        order = np.argsort(self.groups, kind="stable")
        sizes = self.group_sizes[:, None]
        starts = np.cumsum(sizes, axis=0) - sizes
        shape = (len(sizes), 2 * max(size // (2 * len(sizes)), 1))
        for _ in range(steps):
            yield order[starts + rng.integers(sizes, size=shape)]
