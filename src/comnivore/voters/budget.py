"""Limits past which a voter abstains. They count steps, so every machine gives the same votes."""

from dataclasses import dataclass

from comnivore.voters.correlations import Correlations
from comnivore.voters.vote import Abstention


@dataclass
class Budget:
    steps: int
    unit: str
    spent: float = 0

    def spend(self, steps: float) -> None:
        self.spent += steps
        if self.spent > self.steps:
            raise Abstention(f"it would need more than {self.steps:,} {self.unit}")


def require_at_most(limit: int, count: int, what: str = "variables") -> None:
    if count > limit:
        raise Abstention(f"it takes at most {limit} {what}, and there are {count}")


def require_more_rows_than_columns(correlations: Correlations) -> None:
    rows, columns = correlations.rows, len(correlations.matrix)
    if rows <= columns + 1:
        raise Abstention(f"the covariance of {columns} columns over {rows:.0f} rows is singular")
