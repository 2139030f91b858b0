"""The nuisances that the user gives: columns, environments and their own functions."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from comnivore.arrays import Floats, Ints
from comnivore.data.training_set import TrainingSet
from comnivore.errors import InputError
from comnivore.nuisances.nuisance import Nuisance
from comnivore.storage.supplied import Supplied

_MOST_INDICATORS = 128


def column_nuisances(training: TrainingSet) -> list[Nuisance]:
    """A nuisance for each column that the user named."""
    nuisances = []
    for name, column in training.nuisances.items():
        levels = None
        if isinstance(column.dtype, pd.CategoricalDtype):
            levels = pd.Categorical(column.astype(object).fillna("(missing)").astype(str))
        values = column.to_numpy(float)[:, None] if levels is None else _indicators(levels.codes)
        nuisances.append(Nuisance(str(name), "column", values, levels, named=True))
    return nuisances


def environment_nuisance(environments: pd.Series, y: Ints) -> Nuisance:
    """Its values tell environments apart class by class, so that a change of slope shows too."""
    levels = pd.Categorical(environments)
    values = _indicators(levels.codes.astype(np.intp) * (y.max() + 1) + y)
    return Nuisance(str(environments.name), "environment", values, levels)


def own_nuisances(sources: Sequence[Callable[[Any], Any]], training: TrainingSet) -> list[Nuisance]:
    """What each of the user's functions measures on the rows."""
    nuisances = []
    for source in map(Supplied.of, sources):
        measured = source(training.inputs.rows)
        try:
            values = np.asarray(measured, dtype=float)
        except (TypeError, ValueError):
            values = np.empty(0)
        if values.shape[:1] != (len(training),):
            raise InputError(
                f"The nuisance source {source.name} must return a number or a vector of numbers "
                f"for each of the {len(training)} rows."
            )
        nuisances.append(Nuisance(source.name, "custom", values.reshape(len(training), -1)))
    return nuisances


def _indicators(codes: Ints) -> Floats:
    """A column for each of the commonest codes."""
    sizes = np.bincount(codes)
    commonest = np.argsort(-sizes, kind="stable")[: min(_MOST_INDICATORS, np.count_nonzero(sizes))]
    return np.equal.outer(codes, commonest).astype(np.float32)
