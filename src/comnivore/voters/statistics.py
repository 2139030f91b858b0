"""The sufficient statistics that all voters read: one set per environment, and one pooled."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from comnivore.arrays import Bools, Floats, Ints
from comnivore.errors import InputError
from comnivore.voters.columns import CategoryColumn, Column, as_column
from comnivore.voters.moments import Moments, estimate_moments

_BLOCK_ROWS = 8192
_NO_VARIANCE = 1e-24


@dataclass(frozen=True, eq=False, repr=False)
class Statistics:
    """Moments of some rows of a table, computed when first asked for.

    A numeric variable is one column, standardised over the whole table, and a categorical one is
    a block of indicators. All environments share that coding, so their moments compare.
    """

    table: pd.DataFrame
    coding: tuple[Column, ...]
    positions: Ints
    """The rows of `table` that these statistics describe."""
    seed: int

    @property
    def rows(self) -> int:
        return len(self.positions)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(map(str, self.table.columns.tolist()))

    @cached_property
    def starts(self) -> Ints:
        """Shape (d + 1,): variable i has the columns from `starts[i]` up to `starts[i + 1]`."""
        return np.cumsum([0, *(column.width for column in self.coding)])

    @property
    def categorical(self) -> Bools:
        return np.array([isinstance(column, CategoryColumn) for column in self.coding])

    @property
    def mean(self) -> Floats:
        return self._moments.mean

    @property
    def covariance(self) -> Floats:
        """Divided by `rows`. It may be singular, but is never indefinite or NaN."""
        return self._moments.covariance

    @property
    def shared_rows(self) -> Floats:
        """Shape (d, d): the number of rows in which both variables have a value."""
        firsts = self.starts[:-1]
        return self._moments.shared_rows[firsts][:, firsts]

    @property
    def varies(self) -> Bools:
        """For each column, whether it takes more than one value in these rows."""
        return np.diag(self.covariance) > _NO_VARIANCE * (1 + self.mean**2)

    def columns(self, variable: int) -> Ints:
        """The columns of `mean`, `covariance` and `sample` that hold `variable`."""
        return np.arange(self.starts[variable], self.starts[variable + 1])

    def encode(self, positions: Ints) -> Floats:
        """Rows of the table in the shared coding, with NaN in missing cells."""
        encoded = np.empty((self.starts[-1], len(positions)))
        for column, start in zip(self.coding, self.starts.tolist(), strict=False):
            encoded[start : start + column.width] = column.encode(positions)
        return encoded.T

    def sample(self, limit: int = _BLOCK_ROWS) -> Floats:
        """At most `limit` encoded rows, the same ones at every call."""
        if self.rows <= limit:
            return self.encode(self.positions)
        chosen = np.random.default_rng(self.seed).choice(self.positions, limit, replace=False)
        return self.encode(np.sort(chosen))

    def frame(self) -> pd.DataFrame:
        """A copy of these rows, as the user gave them."""
        return self.table.take(self.positions)

    @cached_property
    def _moments(self) -> Moments:
        firsts = range(0, self.rows, _BLOCK_ROWS)
        blocks = (self.encode(self.positions[first : first + _BLOCK_ROWS]) for first in firsts)
        return estimate_moments(blocks, self.sample)


@dataclass(frozen=True)
class TableStatistics:
    """The statistics of all rows, and of each environment in order of appearance."""

    pooled: Statistics
    environments: dict[str, Statistics]
    """Empty where the table has no environments."""


def gather_statistics(
    frame: pd.DataFrame, environments: Any = None, *, seed: int = 0
) -> TableStatistics:
    """Code the columns of `frame`, and split its rows by `environments` (one value a row)."""
    if frame.empty:
        raise InputError(f"The table has {len(frame)} rows and {frame.shape[1]} columns.")
    coding = tuple(as_column(values) for _, values in frame.items())
    pooled = Statistics(frame, coding, np.arange(len(frame)), seed)
    if environments is None:
        return TableStatistics(pooled, {})
    if len(environments) != len(frame):
        raise InputError(f"There are {len(environments)} environments for {len(frame)} rows.")
    codes, names = pd.factorize(pd.Series(environments), use_na_sentinel=False)
    groups = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    parts = (Statistics(frame, coding, positions, seed) for positions in groups)
    return TableStatistics(pooled, dict(zip(map(str, names), parts, strict=True)))
