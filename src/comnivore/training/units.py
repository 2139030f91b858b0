"""Rows that belong together though the user did not say so: one patient's, or near-copies.

If they straddled folds, a model would be scored on rows that it has as good as seen.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors

from comnivore.arrays import Bools, Floats, Ints
from comnivore.data.columns import find_column, name_words
from comnivore.data.duplicates import linked, linked_by
from comnivore.data.training_set import TrainingSet
from comnivore.data.wording import quoted
from comnivore.end_models.ridge import in_blocks
from comnivore.features.candidate_sets import Features
from comnivore.features.scaling import fit_scaling
from comnivore.features.statistics import sample_rows
from comnivore.settings import Settings
from comnivore.shortcuts.measurements import Measurements

_PEOPLE = re.compile(r"(patient|subject|participant|person|user|customer|mrn|pid|unit)(id)?")
_IDENTIFIERS = {"id", "no", "nr", "number", "code", "key", "name"}
_FEWEST_UNITS = 20
_MOST_ROWS_A_UNIT = 50
# Of how much the labels of two rows differ by chance.
_AS_GOOD_AS_ONE_LABEL = 0.2
_NEIGHBOURS = 12
# The next neighbour is this many times as far away as the last near-copy.
_JUMP = 2.5
_SKETCH = 48
_ROWS_PROBED = 1_000
_MOST_ROWS = 100_000


def with_unit_columns(training: TrainingSet, settings: Settings) -> TrainingSet:
    """With the rows linked that share a value in a column of identifiers, and a note on that."""
    columns = training.rows.every_column()
    kept = {find_column(columns, name) for name in (*settings.keep, *settings.avoid)}
    found = [n for n, values in columns.items() if n not in kept and _names_units(values, training)]
    units = training.units
    for name in found:
        units = linked_by(units, columns[name])
    if not found or units.max() + 1 < _FEWEST_UNITS:
        return training
    rows = replace(training.rows, others=training.rows.others.drop(columns=found, errors="ignore"))
    note = f"Rows that share a value in {quoted(found)} were held out together, as one unit."
    return replace(training, units=units, rows=rows, notes=(*training.notes, note))


def with_near_copies(training: TrainingSet, measured: Measurements) -> TrainingSet:
    """With near-copies linked, if they share labels more than other neighbours do."""
    if not _FEWEST_UNITS + _NEIGHBOURS < len(training) <= _MOST_ROWS:
        return training
    points = np.hstack([_sketch(measured.features[name]) for name in measured.ordinary])
    search = NearestNeighbors(n_neighbors=_NEIGHBOURS + 1, algorithm="brute").fit(points)
    probed = sample_rows(len(training), _ROWS_PROBED, seed=0)
    rows, near, far = _near_copies(search, points, probed, training.units)
    gain = _difference(training, rows, far) - _difference(training, rows, near)
    if len(rows) < _FEWEST_UNITS or gain.sum() < 3 * np.sqrt(gain @ gain) + _FEWEST_UNITS / 2:
        return training
    rows, near, _ = _near_copies(search, points, np.arange(len(training)), training.units)
    if (units := linked(training.units, rows, near)).max() + 1 < _FEWEST_UNITS:
        return training
    note = f"{len(np.union1d(rows, near)):,} rows are near-copies. Each was held out with its own."
    return replace(training, units=units, notes=(*training.notes, note))


def _names_units(values: pd.Series, training: TrainingSet) -> bool:
    """By its name, or because it nearly fixes the label. A shop's number is a feature."""
    words, is_number = name_words(str(values.name)), values.dtype.kind in "iuf"
    is_person = any(map(_PEOPLE.fullmatch, words)) and all(
        _PEOPLE.fullmatch(word) or word in _IDENTIFIERS for word in words
    )
    if values.dtype.kind not in "iufO" or (is_number and not is_person and "id" not in words):
        return False
    if pd.api.types.infer_dtype(values) in ("mixed", "empty"):
        return False
    codes, distinct = pd.factorize(values)
    order = np.argsort(codes, kind="stable")[np.count_nonzero(codes < 0) :]
    same = (np.diff(codes[order]) == 0) & (np.diff(training.units[order]) != 0)
    if len(distinct) < _FEWEST_UNITS or same.sum() < _FEWEST_UNITS:
        return False
    within = _difference(training, order[:-1][same], order[1:][same]).mean()
    by_chance = _difference(training, order, np.random.default_rng(0).permutation(order)).mean()
    is_small = len(order) <= _MOST_ROWS_A_UNIT * len(distinct) and "id" in words
    is_tiny = len(order) <= _NEIGHBOURS * len(distinct)
    return is_person or bool((is_small or is_tiny) and within < _AS_GOOD_AS_ONE_LABEL * by_chance)


def _near_copies(
    search: NearestNeighbors, points: Floats, rows: Ints, units: Ints
) -> Sequence[Ints]:
    """Rows, a near-copy of each from another unit, and the nearest row that is no copy."""
    distances, neighbours = search.kneighbors(points[rows])
    # Equal rows are linked already, unless the columns have too few values to tell rows apart.
    distinct: Bools = distances > 1e-3 * np.median(distances[:, -1])
    jumps = distinct[:, :-1] & (distances[:, 1:] > _JUMP * distances[:, :-1])
    last = np.where(jumps.any(axis=1), _NEIGHBOURS - 1 - jumps[:, ::-1].argmax(axis=1), -1)
    is_copy = distinct & (np.arange(_NEIGHBOURS + 1) <= last[:, None])
    own, place = np.nonzero(is_copy & (units[neighbours] != units[rows, None]))
    return rows[own], neighbours[own, place], neighbours[own, last[own] + 1]


def _difference(training: TrainingSet, first: Ints, second: Ints) -> Floats:
    """Of two rows' labels; about a half by chance."""
    y = training.y
    if training.classes:
        return np.asarray(y[first] != y[second], dtype=float)
    return np.asarray(np.minimum(abs(y[first] - y[second]) / (2 * y.std() or 1), 1))


def _sketch(features: Features) -> Floats:
    """A random projection, which keeps the distances."""
    scaling, width = fit_scaling(features, features.shape[1]), features.shape[1]
    axes = np.random.default_rng(0).standard_normal((width, _SKETCH), np.float32)
    axes = np.eye(width, dtype=np.float32) if width <= _SKETCH else axes
    blocks = in_blocks(np.arange(features.shape[0]))
    return np.concatenate([scaling(features[rows]) @ axes for rows in blocks])
