"""Labels as class indices or as numbers, and which of the two they are meant to be."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from comnivore import limits
from comnivore.arrays import Floats, Ints
from comnivore.data.cells import (
    as_numbers,
    category_text,
    check_text_column,
    one_spelling,
    spelling_key,
    typed,
)
from comnivore.data.wording import quoted
from comnivore.errors import InputError

Task = Literal["classify", "regress"]
UNLABELLED = "-1"
"""How Hugging Face and scikit-learn mark a row with no label."""


def infer_task(labels: pd.Series) -> Task:
    """Classes or amounts, where the labels make it plain. Otherwise the error asks."""
    if isinstance(labels.dtype, pd.CategoricalDtype):
        return "classify"
    numbers = labels if pd.api.types.is_numeric_dtype(labels) else typed(labels, ".")
    if not pd.api.types.is_numeric_dtype(numbers):
        check_text_column(labels)
        return "classify"
    values, counts = np.unique(numbers.dropna().to_numpy(float), return_counts=True)
    if len(values) and values[0] == -1 and _marks_no_label(category_text(numbers)):
        values, counts = values[1:], counts[1:]
    if task := _task_of_numbers(values, counts):
        return task
    raise InputError(
        f"The label {labels.name!r} has {len(values)} different numbers, from {values[0]:g} to "
        f"{values[-1]:g}, which could be classes or amounts. "
        "Add --task classify or --task regress."
    )


def _task_of_numbers(values: Floats, counts: Ints) -> Task | None:
    if len(values) <= 2:
        return "classify"
    repeated = counts.mean() >= 2
    if (values != values.round()).any():
        return None if len(values) <= 10 and repeated else "regress"
    numbered = values[0] in (0, 1) and values[-1] - values[0] == len(values) - 1
    if repeated and (len(values) <= 20 or (numbered and counts.max() <= 20 * counts.min())):
        return "classify"
    return "regress" if len(values) > 50 and counts.min() == 1 and not numbered else None


def no_labels(labels: pd.Series) -> InputError:
    return InputError(f"No row has a label: {labels.name!r} is empty, NaN or -1 throughout.")


def find_classes(labels: pd.Series) -> tuple[tuple[str, ...], NDArray[Any]]:
    """The classes' names, spelled as they were typed, and their values in the labels' own type."""
    keys = category_text(labels)
    meant = keys if isinstance(labels.dtype, pd.CategoricalDtype) else one_spelling(labels)
    keys = keys.mask(keys == UNLABELLED) if _marks_no_label(keys) else keys
    firsts = labels[keys.notna() & ~keys.duplicated() & (keys == meant)].tolist()
    subject = f"The label {labels.name!r}"
    if any(isinstance(value, float) and not value.is_integer() for value in firsts):
        raise InputError(
            f"Unknown label type: {labels.name!r} is continuous, with values such as "
            f"{quoted(firsts, 3)}. Fit a regression, or give the classes as text."
        )
    limits.check_limit(len(firsts), limits.CLASSES, subject, "classes", "Is it the right column?")
    if not firsts:
        raise no_labels(labels)
    if len(firsts) < 2:
        raise InputError(f"{subject} has only one class, {quoted(firsts)}. Two or more are needed.")
    if any(isinstance(value, str) for value in firsts):
        firsts.sort(key=str)
        return tuple(str(value).strip() for value in firsts), np.array(firsts, dtype=object)
    values = pd.Series(sorted(firsts))
    return tuple(category_text(values)), values.to_numpy()


def _marks_no_label(names: pd.Series) -> bool:
    """Whether -1 is rare beside classes numbered from 0. With only 0 and 1, it is often a class."""
    counts = names.value_counts()
    others = counts.drop(UNLABELLED, errors="ignore")
    is_numbered = len(others) > 2 and set(others.index) == set(map(str, range(len(others))))
    return bool(is_numbered and 5 * counts.get(UNLABELLED, 0) < others.mean())


def unknown_classes(labels: pd.Series, classes: Sequence[str]) -> list[str]:
    """The labels that are no spelling of any of `classes`."""
    return sorted(name for name, place in _places(labels, classes).items() if place is None)


def class_indices(labels: pd.Series, classes: Sequence[str]) -> Ints:
    """Each label's place in `classes`, or -1 where there is none. An unknown class is an error."""
    if unknown := unknown_classes(labels, classes):
        raise InputError(
            f"The label has {quoted(unknown)}, which the training data did not. "
            f"Its classes: {quoted(classes)}."
        )
    indices: Ints = category_text(labels).map(_places(labels, classes)).fillna(-1).to_numpy(np.intp)
    return indices


def _places(labels: pd.Series, classes: Sequence[str]) -> dict[str, int | None]:
    exact = {name: place for place, name in enumerate(category_text(pd.Series(list(classes))))}
    loose = {spelling_key(name): place for name, place in exact.items()}
    names = category_text(labels.drop_duplicates()).dropna()
    if set(names) != {UNLABELLED, "1"}:  # Which are two classes, however training spelled them.
        loose.setdefault(UNLABELLED, -1)
    return {name: exact.get(name, loose.get(spelling_key(name))) for name in names}


def amounts(labels: pd.Series) -> Floats:
    """The labels of a regression, with NaN where there is none."""
    numbers = as_numbers(labels if pd.api.types.is_numeric_dtype(labels) else typed(labels, "."))
    values: Floats = numbers.to_numpy(float)
    if (infinite := np.isinf(values)).any():
        raise InputError(f"The label {labels.name!r} is infinite in row {infinite.argmax() + 1:,}.")
    return values
