"""Columns that give the label away."""

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from comnivore.data.training_set import TrainingSet
from comnivore.features.columns import Columns

_FEWEST_ROWS = 50
_MOST_ROWS = 20_000
_LEAK = 0.05


def leaking_columns(table: pd.DataFrame, columns: Columns, training: TrainingSet) -> list[str]:
    """Those that alone predict the label almost without error.

    With the rows sorted by such a column, neighbours have the same label.
    """
    _, rows = np.unique(training.units, return_index=True)
    if len(rows) < _FEWEST_ROWS:
        rows = np.arange(len(training))
    rows = np.random.default_rng(0).permutation(rows)[:_MOST_ROWS]
    y = training.y[rows] if training.classes else rankdata(training.y[rows])
    if len(rows) < _FEWEST_ROWS or np.ptp(y) == 0:
        return []

    def disagreement(labels: np.ndarray) -> float:
        steps = np.diff(labels)
        # Even a perfect column has to step from one class to the next.
        wrong = np.count_nonzero(steps) - (len(np.unique(labels)) - 1)
        return float(wrong if training.classes else steps @ steps)

    bar = _LEAK * disagreement(y)
    cells = columns.cells(table.iloc[rows])
    orders = (np.argsort(column, kind="stable") for column in cells.T)
    return [
        n for n, order in zip(columns.names, orders, strict=True) if disagreement(y[order]) < bar
    ]
