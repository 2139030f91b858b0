"""Small environments put together, so that each vote rests on enough rows.

A search on a few dozen rows finds almost no edge, and no fusion of such graphs brings them back.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from comnivore.arrays import Floats, Ints
from comnivore.voters.statistics import Statistics, TableStatistics

ENOUGH_ROWS = 500
_MOST_POOLS = 16


@dataclass(frozen=True, eq=False, repr=False)
class Pool(Statistics):
    """Several environments, each centred, since their shifts would act as a hidden cause."""

    members: Ints
    """For each row of the table, the number of its environment within the pool."""

    @classmethod
    def of(cls, parts: Sequence[Statistics]) -> Statistics:
        first = parts[0]
        if len(parts) == 1:
            return first
        positions = np.concatenate([part.positions for part in parts])
        members = np.zeros(len(first.table), dtype=np.intp)
        members[positions] = np.repeat(np.arange(len(parts)), [part.rows for part in parts])
        return cls(first.table, first.coding, np.sort(positions), first.seed, members)

    @property
    def shared_rows(self) -> Floats:
        """Each further mean uses up a row."""
        return super().shared_rows * (1 - int(self.members.max()) / self.rows)

    def encode(self, positions: Ints) -> Floats:
        return np.asarray(super().encode(positions) - self._means[self.members[positions]])

    @cached_property
    def _means(self) -> Floats:
        members = self.members[self.positions]
        blocks = (pd.DataFrame(column.encode(self.positions).T) for column in self.coding)
        return np.hstack([block.groupby(members).mean() for block in blocks])


def pool_environments(statistics: TableStatistics) -> dict[str, Statistics]:
    """Large environments as they are, and the rest in pools that are large too."""
    environments = statistics.environments
    enough = max(ENOUGH_ROWS, statistics.pooled.rows // _MOST_POOLS)
    pools: list[list[str]] = []
    pending: list[str] = []
    rows = 0
    for name in sorted(environments, key=lambda name: (-environments[name].rows, name)):
        pending.append(name)
        rows += environments[name].rows
        if rows >= enough:
            pools.append(pending)
            pending, rows = [], 0
    if pending:
        pools[-1:] = [pools[-1] + pending if pools else pending]
    return {_name(pool): Pool.of([environments[name] for name in pool]) for pool in pools}


def _name(pool: list[str]) -> str:
    return pool[0] if len(pool) == 1 else f"{pool[0]} and {len(pool) - 1} more"
