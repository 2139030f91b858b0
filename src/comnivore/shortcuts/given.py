"""The nuisances that the user gives: columns, environments and their own functions."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from comnivore import limits
from comnivore.arrays import Floats, Ints
from comnivore.data.arguments import as_nuisance
from comnivore.data.columns import name_words
from comnivore.data.training_set import TrainingSet
from comnivore.errors import InputError
from comnivore.settings import Settings
from comnivore.shortcuts.nuisance import Nuisance, Source
from comnivore.storage.supplied import Supplied

_MOST_INDICATORS = 128
_ROWS_PER_LEVEL = 20
_SOURCES = re.compile(
    r"(site|clinic|hospital|cent(er|re)|institut|facility|lab(oratory)?s?\b|ward|scanner|device"
    r"|camera|machine|vendor|manufacturer|sensor|stain|batch|source|origin\b|dataset|domain"
    r"|publisher|outlet|platform|channel|location|region|country|annotator|rater|environment)"
)
_PERSONAL = re.compile(r"(gender|sex|race|ethnic|religion|background|place)")


def names_a_source(column: str) -> bool:
    """Whether a column's name says that it is where, or on what, a row was recorded.

    >>> [names_a_source(name) for name in ("ScannerModel", "hospital_id", "parasite", "label")]
    [True, True, False, False]
    """
    return any(map(_SOURCES.match, name_words(column)))


def with_avoided_columns(training: TrainingSet, settings: Settings) -> TrainingSet:
    """A column that is to be avoided is a nuisance too, unless it only names the rows."""
    columns = [training.rows.any_column(n) for n in settings.avoid if settings.method == "auto"]
    usable = {
        column.name: as_nuisance(column)
        for column in columns
        if column is not None and (column.dtype.kind != "O" or column.nunique() <= limits.CLASSES)
    }
    return replace(training, nuisances=training.nuisances.assign(**usable))


def column_nuisances(training: TrainingSet) -> list[Nuisance]:
    """A nuisance for each column that the user named."""
    return [_of_column(column, "column") for _, column in training.nuisances.items()]


def other_column_nuisances(training: TrainingSet) -> list[Nuisance]:
    """A nuisance for each column that came with the rows and is no input, bar names and texts."""
    nuisances = []
    for name, column in training.rows.others.items():
        most = min(len(column) // _ROWS_PER_LEVEL, limits.CLASSES)
        if name in training.nuisances or pd.api.types.infer_dtype(column) in ("mixed", "empty"):
            continue
        if column.dtype.kind == "f":
            column = column.replace([np.inf, -np.inf], np.nan)
        if column.nunique() > 1 and (column.dtype.kind in "iufM" or column.nunique() < most):
            usual = names_a_source(name) or any(map(_PERSONAL.match, name_words(name)))
            nuisances.append(replace(_of_column(as_nuisance(column), "other column"), usual=usual))
    return nuisances


def environment_nuisance(environments: pd.Series) -> Nuisance:
    return _of_column(environments, "environment")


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
            nuisances.append(Nuisance(source.name, "custom", values, usual=True))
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
    return Nuisance(str(column.name), source, values, levels, named=source == "column", usual=True)


def _indicators(codes: Ints) -> Floats:
    """A column for each of the commonest codes."""
    sizes = np.bincount(codes)
    commonest = np.argsort(-sizes, kind="stable")[: min(_MOST_INDICATORS, np.count_nonzero(sizes))]
    return np.equal.outer(codes, commonest).astype(np.float32)
