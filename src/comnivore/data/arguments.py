"""The arguments of a fit, checked and lined up as a training set."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from comnivore import limits
from comnivore.arrays import Bools, Floats, Ints
from comnivore.data.cells import category_text, check_table, one_spelling, typed
from comnivore.data.columns import require_columns
from comnivore.data.duplicates import unit_codes
from comnivore.data.labels import (
    UNLABELLED,
    amounts,
    class_indices,
    find_classes,
    infer_task,
    no_labels,
)
from comnivore.data.numbers import is_no_value, is_number
from comnivore.data.parts import rows_like
from comnivore.data.rows import Rows
from comnivore.data.training_set import TrainingSet
from comnivore.data.weights import class_weights, row_weights
from comnivore.data.wording import quoted
from comnivore.errors import InputError

_MOST_LEVELS = 10
_EMPTY = "(empty)"


def as_training_set(
    inputs: Rows,
    y: Any,
    *,
    task: str | None = None,
    environments: Any = None,
    nuisance: Any = None,
    units: Any = None,
    sample_weight: Any = None,
    class_weight: Any = None,
    validation: tuple[Any, ...] | None = None,
    folder: Path | None = None,
) -> TrainingSet:
    """The labelled rows. They are matched by position, never by a frame's index.

    `validation` is `(X, y)`, or `(X, y, environments, nuisance)` where either may be None.
    The paths in its X lie in `folder`.
    """
    labels = as_column(y, "label", len(inputs))
    if task not in (None, "classify", "regress"):
        raise InputError(f"The task must be 'classify' or 'regress', not {task!r}.")
    weights = None
    if sample_weight is not None:
        column = as_column(sample_weight, "weight", len(inputs))
        weights = row_weights(column, category_text(labels).notna())
        labels = _only_where(labels, weights > 0)
    classify = (task or infer_task(labels)) == "classify"
    classes, values = find_classes(labels) if classify else ((), np.empty(0))
    training = _labelled_rows(inputs, labels, classes, environments, nuisance, units, weights)
    if len(training) == 1:
        raise InputError("The data has only one sample with a label, so none can be held out.")
    if training.units.max() == 0:
        raise InputError("All rows are copies or belong to one unit, so none can be held out.")
    of_classes = class_weights(class_weight, classes, training.y, training.row_weights)
    training = replace(training, class_weights=of_classes)
    return replace(
        training,
        class_values=values,
        notes=(
            *inputs.notes,
            *training.notes,
            *_class_notes(labels, classes),
            *_unused_notes(inputs),
            *(n for p in training.rows.parts for n in p.kind.notes(p.cells, training.units)),
        ),
        validation=None if validation is None else _validation_set(training, validation, folder),
    )


def as_column(values: Any, name: str, length: int) -> pd.Series:
    """One value a row, as a series that counts from 0. It keeps its own name if it has one."""
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        values = values.iloc[:, 0]
    if not isinstance(values, pd.Series | pd.api.extensions.ExtensionArray):
        array = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
        if array.ndim == 0 or array.size != len(array):
            found = f"an array of shape {array.shape}" if array.ndim else repr(values)
            raise InputError(f"The {name} should be a 1d array, a value for each row, not {found}.")
        values = array.ravel()
    if len(values) != length:
        raise InputError(f"There are {length:,} rows, but {len(values):,} values of the {name}.")
    column = pd.Series(values, dtype=object if values.dtype == object else None).reset_index(
        drop=True
    )
    if column.dtype == object and not all(map(pd.api.types.is_hashable, column)):
        raise InputError(f"The {name} has lists in it. Each row needs one value.")
    if not column.hasnans:  # Otherwise integers would turn into floats.
        column = column.infer_objects()
    return column.rename(column.name if isinstance(column.name, str) else name)


def _labelled_rows(
    inputs: Rows,
    labels: pd.Series,
    classes: tuple[str, ...],
    environments: Any = None,
    nuisance: Any = None,
    units: Any = None,
    weights: Floats | None = None,
) -> TrainingSet:
    total = len(inputs)
    y = class_indices(labels, classes) if classes else amounts(labels)
    rows = np.flatnonzero(y >= 0 if classes else ~np.isnan(y))
    if len(rows) == 0:
        raise no_labels(labels)
    inputs = inputs.take(rows) if len(rows) < total else inputs
    weightless = 0 if weights is None else int((weights == 0).sum())
    left_out = {"no label": total - len(rows) - weightless, "a weight of zero": weightless}
    notes = [
        f"Left out {count:,} of {total:,} rows, which have {why}."
        for why, count in left_out.items()
        if count
    ]
    if environments is not None:
        environments = _levels(_take(as_column(environments, "environment", total), rows))
        notes += _environment_notes(environments)
        environments = environments if environments.nunique() > 1 else None
    if units is not None:
        units = _take(as_column(units, "unit", total), rows)
    given = {c.name: as_nuisance(_take(c, rows)) for c in _nuisance_columns(nuisance, total)}
    return TrainingSet(
        rows=inputs,
        y=y[rows],
        classes=classes,
        label=labels.name,
        environments=environments,
        nuisances=pd.DataFrame(given, index=range(len(rows))),
        units=unit_codes(inputs, units),
        source_rows=rows,
        notes=tuple(notes),
        row_weights=weights[rows] if weights is not None and np.ptp(weights[rows]) else None,
    )


def _validation_set(
    training: TrainingSet, validation: tuple[Any, ...], folder: Path | None
) -> TrainingSet:
    if not isinstance(validation, tuple | list) or not 2 <= len(validation) <= 4:
        raise InputError("The validation data must be (X, y), or (X, y, environments, nuisance).")
    X, y, *groups = validation
    try:
        inputs = rows_like(X, training.rows.layout, folder)
        for layout, part in zip(training.rows.layout, inputs.parts, strict=True):
            require_columns(part.layout.columns, layout.columns)
        labels = as_column(y, "label", len(inputs))
        rows = _labelled_rows(inputs, labels, training.classes, *groups)
        return replace(rows, class_weights=training.class_weights)
    except InputError as error:
        raise InputError(f"In the validation data: {error}") from None


def _only_where(labels: pd.Series, kept: Bools) -> pd.Series:
    """The other rows lose their label, so that a class which only they have is no class."""
    if kept.all():
        return labels
    # Otherwise integers would turn into floats.
    return (labels.astype(object) if labels.dtype.kind in "iub" else labels).where(kept)


def _take(column: pd.Series, rows: Ints) -> pd.Series:
    return column.iloc[rows].reset_index(drop=True)


def _nuisance_columns(nuisance: Any, length: int) -> list[pd.Series]:
    if nuisance is None:
        return []
    if isinstance(nuisance, pd.DataFrame | Mapping):
        return [as_column(v, "nuisance", length).rename(str(k)) for k, v in nuisance.items()]
    if np.ndim(nuisance) == 2 and np.shape(nuisance)[1] > 1:
        frame = pd.DataFrame(nuisance).rename(columns=lambda place: f"nuisance {place + 1}")
        return _nuisance_columns(frame, length)
    return [as_column(nuisance, "nuisance", length)]


def as_nuisance(column: pd.Series) -> pd.Series:
    """Floats if it has many different numbers, with the median in empty cells; else categories."""
    if isinstance(column.dtype, pd.CategoricalDtype) or column.nunique() <= _MOST_LEVELS:
        return _levels(column)
    numbers = column if pd.api.types.is_numeric_dtype(column) else typed(column, ".")
    if pd.api.types.is_datetime64_any_dtype(numbers):
        numbers = (numbers - numbers.min()).dt.total_seconds()
    check_table(numbers.to_frame())
    if not pd.api.types.is_numeric_dtype(numbers):
        return _levels(column)
    return numbers.astype(float).fillna(float(numbers.median()))


def _levels(column: pd.Series) -> pd.Series:
    levels = one_spelling(column).fillna(_EMPTY).astype(str).astype("category")
    subject = f"Column {column.name!r}"
    limits.check_limit(levels.nunique(), limits.CLASSES, subject, "different values")
    return levels


def _environment_notes(environments: pd.Series) -> list[str]:
    name = environments.name
    if environments.nunique() == 1:
        return [f"All rows have the same {name!r}, so there are no environments to compare."]
    if empty := int((environments == _EMPTY).sum()):
        return [f"The rows with no {name!r} ({empty:,}) count as one environment, {_EMPTY!r}."]
    return []


def _unused_notes(rows: Rows) -> list[str]:
    note = (
        f"Not learned from: {quoted(rows.others.columns)}. The default method checks such columns "
        "as possible shortcuts. To learn from one, name it with --feature or --text (feature= or "
        "text= in Python)."
    )
    return [] if rows.others.empty else [note]


def _class_notes(labels: pd.Series, classes: tuple[str, ...]) -> list[str]:
    if not classes:
        return []
    known = category_text(pd.Series(classes))
    slips = sorted(set(category_text(labels).dropna()) - {*known, UNLABELLED})
    meant = [classes[place] for place in class_indices(pd.Series(slips, dtype=object), classes)]
    notes = [f"Read the labels {quoted(slips)} as {quoted(meant)}."] if slips else []
    blanks = [name for name in classes if is_no_value(name)]
    if UNLABELLED in classes and {"0", "1"} <= set(classes) and "-2" not in classes:
        notes.append(
            "The label -1 counts as a class. If it means no label, leave those cells empty."
        )
    elif UNLABELLED not in classes and (category_text(labels) == UNLABELLED).any():
        notes.append("Took the rare label -1 for no label. If it is a class, rename it.")
    if blanks and all(is_number(name) or name in blanks for name in classes):
        notes.append(f"{quoted(blanks)} counts as a class. To give a row no label, leave it empty.")
    return notes
