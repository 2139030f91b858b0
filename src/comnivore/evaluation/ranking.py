"""Models that were tried: which is best, and the table that shows them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from comnivore.arrays import Floats, Ints
from comnivore.data.groups import group_means

T = TypeVar("T")


@dataclass(frozen=True)
class Ranking(Generic[T]):
    """Each with its loss, the least first. A tie goes to the earlier."""

    ranked: list[tuple[Any, T]]

    @classmethod
    def of(cls, scored: Iterable[tuple[Any, T]]) -> "Ranking[T]":
        return cls(sorted(scored, key=lambda each: each[0]))

    @property
    def best(self) -> T:
        return self.ranked[0][1]


def row_errors(y: NDArray[Any], predicted: Floats) -> Floats:
    """1 where the likeliest class is wrong, or the squared error of a value."""
    return np.asarray(predicted.argmax(axis=1) != y if predicted.ndim > 1 else (predicted - y) ** 2)


def overall_and_worst(y: NDArray[Any], predicted: Floats, groups: Ints) -> tuple[float, float]:
    """Accuracy, or for values the RMSE."""
    errors = row_errors(y, predicted)
    both = np.array([errors.mean(), group_means(errors, groups).max()])
    overall, worst = 1 - both if predicted.ndim > 1 else np.sqrt(both)
    return float(overall), float(worst)


def tried_table(rows: Iterable[tuple[str, float, float, bool]] = ()) -> pd.DataFrame:
    """From each model's description, its two scores, and whether it was chosen."""
    return pd.DataFrame(list(rows), columns=["candidate", "overall", "worst_group", "chosen"])
