"""Weights under which the label is independent of every nuisance."""

import numpy as np
import pandas as pd

from comnivore.arrays import Floats, Ints
from comnivore.data.cells import category_text
from comnivore.data.training_set import TrainingSet
from comnivore.evaluation.groups import MISSING

_MOST_LEVELS = 10
_BANDS = 5
_SWEEPS = 10


def levels_of(values: pd.Series) -> pd.Series:
    """Categories as they are, and many different numbers or dates in bands of equal size."""
    if values.dtype.kind in "iufmM" and values.nunique() > _MOST_LEVELS:
        values = pd.qcut(values.replace([np.inf, -np.inf], np.nan), _BANDS, duplicates="drop")
    return category_text(values).fillna(MISSING).astype(str).astype("category")


def label_levels(training: TrainingSet) -> pd.Series:
    """The classes, or the bands of a regression's label."""
    if training.classes:
        return pd.Series(
            pd.Categorical.from_codes(training.y, training.classes), name=training.label
        )
    return levels_of(pd.Series(training.y, name=training.label))


def balancing_weights(label: Ints, nuisances: list[Ints], even: bool) -> Floats:
    """Weights with a mean of 1, by raking. With `even` the labels also get equal shares."""
    rows = len(label)
    counts = np.bincount(label)
    shares = (counts > 0) / np.count_nonzero(counts) if even else counts / rows
    weights = np.ones(rows)
    for nuisance in nuisances * (_SWEEPS if len(nuisances) > 1 else 1):
        cells = label * (nuisance.max() + 1) + nuisance
        wanted = shares[label] * np.bincount(nuisance)[nuisance]
        # One added row on each side stops a cell of one or two rows from ruling the fit.
        weights *= (wanted + 1) / (np.bincount(cells, weights)[cells] + weights)
    return np.asarray(weights / weights.mean())


def association(label: Ints, nuisance: Ints) -> float:
    """Cramér's V."""
    table = pd.crosstab(label, nuisance).to_numpy()
    spare = (table**2 / np.outer(table.sum(axis=1), table.sum(axis=0))).sum() - 1
    return float(np.sqrt(max(spare, 0) / max(min(table.shape) - 1, 1)))
