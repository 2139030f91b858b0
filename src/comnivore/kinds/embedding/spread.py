"""Whether an array is a table of measurements or an embedding. Its width does not show that.

In an embedding the signal is spread over all columns, and no single one means anything. In a
table a few columns carry it.
"""

import numpy as np
from sklearn.linear_model import RidgeCV

from comnivore.arrays import Floats
from comnivore.end_models.task import Task
from comnivore.features.columns import fit_columns
from comnivore.features.statistics import explained_variance
from comnivore.kinds.embedding.kind import as_table
from comnivore.kinds.table.nuisances import are_alike

# Columns in one unit are likelier to be an embedding's, so fewer of them must do.
_FEW_ALIKE, _FEW_UNLIKE = 16, 64
_MOST_ROWS, _MOST_CELLS = 3_000, 10_000_000
_LEAST_ROWS = 20
_AS_GOOD = 1.02


def few_columns_suffice(array: Floats, task: Task) -> bool:
    """Whether a ridge regression does as well on the columns most tied to the label as on all."""
    most = min(_MOST_ROWS, _MOST_CELLS // array.shape[1])
    rows = np.random.default_rng(0).permutation(len(task))[:most]
    sample, task = array[rows].astype(float), task.take(rows)
    some = as_table(sample, [f"x{place}" for place in range(min(array.shape[1], 4 * _FEW_UNLIKE))])
    few = _FEW_ALIKE if are_alike(some, fit_columns(some)) else _FEW_UNLIKE
    if array.shape[1] <= few or len(rows) < _LEAST_ROWS:
        return bool(array.shape[1] <= few)
    sample = (sample - sample.mean(axis=0)) / sample.std(axis=0).clip(1e-300)
    seen, new, y = np.s_[::2], np.s_[1::2], task.y[::2]
    tie = explained_variance(sample[seen], y) + explained_variance(abs(sample[seen]), y)

    def error(columns: Floats) -> float:
        ridge = RidgeCV(np.logspace(0, 5, 6)).fit(columns[seen], task.targets[seen])
        return float(
            np.mean((ridge.predict(columns[new]).ravel() - task.targets[new].ravel()) ** 2)
        )

    least = min(error(sample[:, np.argsort(-tie)[:count]]) for count in (1, few // 4, few))
    return least <= _AS_GOOD * error(sample)
