"""The columns that come with a row and are no part of it. No fault in them is an error."""

import numpy as np
import pandas as pd

from comnivore.data.cells import as_dates, is_missing
from comnivore.data.marks import Marks
from comnivore.data.notation import learn_notation

_LONGEST_RECORD = 200


def typed_others(table: pd.DataFrame, marks: Marks) -> pd.DataFrame:
    """Numbers as finite numbers, dates as dates, and the rest as text."""
    typed, _ = learn_notation(table, marks)
    return pd.DataFrame({name: _plain(column) for name, column in typed.items()}, table.index)


def _plain(column: pd.Series) -> pd.Series:
    kind = pd.api.types.infer_dtype(column)
    if kind in ("floating", "mixed-integer-float", "decimal") or (
        kind == "integer" and column.dtype == object
    ):
        return column.astype(float).replace([np.inf, -np.inf], np.nan)
    if kind in ("date", "datetime"):
        return as_dates(pd.to_datetime(column, errors="coerce", utc=True))
    if column.dtype != object or kind == "string":
        return column
    return column.map(lambda cell: None if is_missing(cell) else str(cell)[:_LONGEST_RECORD])
