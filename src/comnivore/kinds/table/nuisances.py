"""A table's candidate sets, with and without the columns that move, and what to say of them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from comnivore.data.columns import require_columns
from comnivore.data.parts import TABLE
from comnivore.data.training_set import TrainingSet
from comnivore.data.wording import quoted
from comnivore.features.candidate_sets import CandidateSet
from comnivore.features.columns import Columns, NumberColumn, fit_columns
from comnivore.kinds.table.graph import discover_table
from comnivore.kinds.table.leaks import leaking_columns
from comnivore.kinds.table.selection import select_columns
from comnivore.progress import stage
from comnivore.settings import Settings
from comnivore.shortcuts.measurements import Measurements, Searched

_FEWEST_VALUES = 10
_MOST_TIMES_THE_USUAL_SCALE = 5
_NOTHING_TO_COMPARE = (
    "With no environments or nuisance, a column that would mislead elsewhere looks like any "
    "other, so none was dropped. Name the site, batch or period of each row to test them."
)


def measure_columns(
    part: str, table: pd.DataFrame, settings: Settings, training: TrainingSet
) -> Measurements:
    """The invariance tests decide which columns go. Hidden splits are sought in the rest."""
    is_ordinary = settings.method == "erm"
    every = fit_columns(table, settings.keep, settings.avoid if is_ordinary else (), training.units)
    encoders, notes = {"all columns": every}, list(_column_notes(table, every, settings))
    leaks = leaking_columns(table, every, training)
    if is_ordinary:
        return replace(_encoded(part, table, encoders, notes), leaks=tuple(leaks))
    with stage("invariance tests"):
        selection = select_columns(table, every, training, settings)
    if (left := every.without(selection.dropped).with_gaps(selection.filled, seen=False)) != every:
        dropped = f"columns without {quoted(sorted(selection.dropped), 3)}"
        encoders[dropped if selection.dropped else "columns with missing cells filled"] = left
    if selection.filled:
        notes.append(
            f"A missing cell in {quoted(selection.filled)} counts as the column's mean, since "
            "the reason for such gaps may differ in another environment."
        )
    if training.groups is None and len(training.rows.parts) == 1:
        notes.append(_NOTHING_TO_COMPARE)
    measured = _encoded(part, table, encoders, notes)
    # Among unlike measurements, a split is one of the columns that the user chose to learn from.
    is_embedding = are_alike(table, left) and len(left.names) > 1
    return replace(
        measured,
        searched=(Searched(tuple(measured.allowed)),) if is_embedding else (),
        settled=selection.shortcuts(),
        leaks=tuple(name for name in leaks if name in left.names),
        graphs=(partial(discover_table, table, every, selection, training, settings),),
    )


def _encoded(
    part: str, table: pd.DataFrame, encoders: dict[str, Columns], notes: list[str]
) -> Measurements:
    prefix = "" if part == TABLE else f"{part}: "
    encoders = {prefix + name: each for name, each in encoders.items()}
    return Measurements(
        sets=tuple(CandidateSet(name, (part,), each) for name, each in encoders.items()),
        features={name: each.encode(table) for name, each in encoders.items()},
        ordinary=tuple(encoders)[:1],
        ruled_out=tuple(encoders)[:-1],
        mixed_units=tuple(encoders),
        no_distance=tuple(
            name for name, each in encoders.items() if not _has_distances(table, each)
        ),
        environments_tested=True,
        notes=tuple(notes),
    )


def _has_distances(table: pd.DataFrame, columns: Columns) -> bool:
    """A kernel would find the pile of rows at the mean of a column whose gaps are hidden."""
    unseen = [c.name for c in columns.columns if isinstance(c, NumberColumn) and not c.has_gaps]
    return are_alike(table, columns) and not table[unseen].isna().any(axis=None)


def _varied(table: pd.DataFrame, columns: Columns) -> Columns:
    """The numbers with many values. A split by any other column is no hidden one."""
    numbers = [each for each in columns.columns if isinstance(each, NumberColumn)]
    return Columns(tuple(c for c in numbers if table[c.name][:1000].nunique() >= _FEWEST_VALUES))


def are_alike(table: pd.DataFrame, columns: Columns) -> bool:
    """Whether the columns are numbers in one unit, as an embedding's or an image's are."""
    scales = [each.scale for each in columns.columns if isinstance(each, NumberColumn)]
    if not len(scales) == len(columns.names) < 2 * len(_varied(table, columns).names):
        return False
    return bool(max(scales) <= _MOST_TIMES_THE_USUAL_SCALE * np.median(scales))


def _column_notes(table: pd.DataFrame, columns: Columns, settings: Settings) -> Iterator[str]:
    """The columns that were set aside."""
    others = table.columns.drop(
        [*columns.names, *require_columns(table, settings.avoid)], errors="ignore"
    )
    distinct = table[others].nunique()
    if (distinct > 1).any():
        yield f"Not used, since they only number or name the rows: {quoted(others[distinct > 1])}."
    if (distinct <= 1).any():
        yield f"Not used, since they never vary: {quoted(others[distinct <= 1])}."
