"""The weights that the user gives to rows and to classes."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from comnivore.arrays import Floats, Ints
from comnivore.data.cells import as_numbers, typed
from comnivore.data.labels import class_indices, unknown_classes
from comnivore.data.wording import quoted
from comnivore.errors import InputError

BALANCED = "balanced"


def row_weights(column: pd.Series, labelled: pd.Series) -> Floats:
    """The column as numbers of zero or more. A row with no label needs none, and gets 1."""
    numbers = as_numbers(column if pd.api.types.is_numeric_dtype(column) else typed(column, "."))
    weights: Floats = numbers.where(labelled, 1).to_numpy(float)
    if (bad := ~np.isfinite(weights) | (weights < 0)).any():
        row = bad.argmax()
        found = "empty" if np.isnan(weights[row]) else f"{weights[row]:g}"
        raise InputError(
            f"The weight {column.name!r} is {found} in row {row + 1:,}. "
            "Each row needs a finite number of zero or more."
        )
    if labelled.any() and not weights[labelled].any():
        raise InputError(f"The weight {column.name!r} is zero in every row, so none is left.")
    return weights


def class_weights(
    option: Any, classes: tuple[str, ...], y: Ints, of_rows: Floats | None
) -> Floats | None:
    """A factor for each class. "balanced" gives each the same total weight."""
    if option is None:
        return None
    if not classes:
        raise InputError("A regression has no classes to weight. Weight its rows instead.")
    if isinstance(option, str) and option == BALANCED:
        totals = np.bincount(y, of_rows)
        return np.asarray(totals.mean() / totals)
    if not isinstance(option, Mapping):
        raise InputError(
            f"The class weight is {BALANCED!r} or a mapping from class to weight, not {option!r}."
        )
    names = pd.Series(list(option), dtype=object).infer_objects()
    if unknown_classes(names, classes) or -1 in (places := class_indices(names, classes)):
        raise InputError(
            f"The class weights name {quoted(names)}, but the classes are {quoted(classes)}."
        )
    for name, weight in option.items():
        if not isinstance(weight, Real) or not 0 < float(weight) < np.inf:
            raise InputError(
                f"The weight of the class {name!r} must be a number above zero, not {weight!r}. "
                "To leave a class out, give its rows a weight of zero."
            )
    factors = np.ones(len(classes))
    factors[places] = list(option.values())
    return factors
