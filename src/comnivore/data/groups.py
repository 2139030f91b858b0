"""Rows sorted into groups, and means within each."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from comnivore.arrays import Floats, Ints

MISSING = "(missing)"


def cross_groups(columns: pd.DataFrame) -> pd.Categorical:
    """A group for each combination of values that occurs, named after those values.

    >>> list(cross_groups(pd.DataFrame({"label": ["cat", "dog"], "place": ["in", None]})))
    ['label=cat, place=in', 'label=dog, place=(missing)']
    """
    grouped = columns.groupby(list(columns.columns), dropna=False, observed=True)
    codes = grouped.ngroup().to_numpy()
    _, first_rows = np.unique(codes, return_index=True)
    names = [
        ", ".join(f"{name}={_spell(value)}" for name, value in zip(columns, row, strict=True))
        for row in columns.iloc[first_rows].itertuples(index=False)
    ]
    return pd.Categorical(np.array(names, dtype=object)[codes], list(dict.fromkeys(names)))


def name_groups(
    label: str, y: NDArray[Any], classes: Sequence[str], attributes: pd.DataFrame
) -> pd.Categorical | None:
    """The attributes crossed with the class, if any. None where there are no attributes."""
    if attributes.columns.empty:
        return None
    if classes and label not in attributes:
        spelled = pd.Categorical.from_codes(y, list(classes))
        attributes = attributes.assign(**{label: spelled})[[label, *attributes]]
    return cross_groups(attributes)


def group_means(values: NDArray[Any], groups: Ints) -> Floats:
    """The mean of `values` in each group that has a row, in the order of the groups' codes."""
    rows = np.bincount(groups)
    return np.asarray(np.bincount(groups, values)[rows > 0] / rows[rows > 0])


def _spell(value: Any) -> str:
    if pd.isna(value):
        return MISSING
    # One empty cell turns a column of whole numbers into floats.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
