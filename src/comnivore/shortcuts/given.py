"""The nuisances that the user gives: columns, environments and their own functions."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from comnivore import limits
from comnivore.arrays import Floats, Ints
from comnivore.data.arguments import as_nuisance
from comnivore.data.training_set import TrainingSet
from comnivore.errors import InputError
from comnivore.settings import Settings
from comnivore.shortcuts.nuisance import Nuisance, Source
from comnivore.storage.supplied import Supplied

_MOST_INDICATORS = 128


def with_avoided_columns(training: TrainingSet, settings: Settings) -> TrainingSet:
    """A feature that is to be avoided is a nuisance too, unless it only names the rows."""
    columns = [training.rows.column(name) for name in settings.avoid if settings.method == "auto"]
    usable = {
        column.name: as_nuisance(column)
        for column in columns
        if column is not None and (column.dtype.kind != "O" or column.nunique() <= limits.CLASSES)
    }
    return replace(training, nuisances=training.nuisances.assign(**usable))


def column_nuisances(training: TrainingSet) -> list[Nuisance]:
    """A nuisance for each column that the user named."""
    return [_of_column(column, "column") for _, column in training.nuisances.items()]


def environment_nuisance(environments: pd.Series, y: Ints) -> Nuisance:
    """Its values tell environments apart class by class, so that a change of slope shows too."""
    levels = pd.Categorical(environments)
    values = _indicators(levels.codes.astype(np.intp) * (y.max() + 1) + y)
    return Nuisance(str(environments.name), "environment", values, levels)


def own_nuisances(sources: Sequence[Callable[[Any], Any]], training: TrainingSet) -> list[Nuisance]:
    """What each of the user's functions measures on the rows."""
    nuisances = []
    for source in map(Supplied.of, sources):
        measured = np.asarray(source(training.rows.for_own_code()))
        if measured.shape == (len(training),) and measured.dtype.kind in "OU":
            nuisances.append(
                _of_column(as_nuisance(pd.Series(measured, name=source.name)), "custom")
            )
        elif measured.shape[:1] == (len(training),) and measured.dtype.kind in "biuf":
            values = measured.astype(float).reshape(len(training), -1)
            nuisances.append(Nuisance(source.name, "custom", values))
        else:
            raise InputError(
                f"The nuisance source {source.name} must return a value or a vector of numbers "
                f"for each of the {len(training):,} rows."
            )
    return nuisances


def _of_column(column: pd.Series, source: Source) -> Nuisance:
    levels = None
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = pd.Categorical(column.astype(str))
    values = column.to_numpy(float)[:, None] if levels is None else _indicators(levels.codes)
    return Nuisance(str(column.name), source, values, levels, named=source == "column")


def _indicators(codes: Ints) -> Floats:
    """A column for each of the commonest codes."""
    sizes = np.bincount(codes)
    commonest = np.argsort(-sizes, kind="stable")[: min(_MOST_INDICATORS, np.count_nonzero(sizes))]
    return np.equal.outer(codes, commonest).astype(np.float32)
