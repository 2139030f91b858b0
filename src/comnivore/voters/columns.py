"""A table's variables as columns of numbers: one for a number, indicators for a category."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from comnivore.arrays import Floats, Ints

_MOST_LEVELS = 16
_FEWEST_ROWS_IN_A_LEVEL = 3
_ROUNDING_ERROR = 1e-13


@dataclass(frozen=True)
class NumberColumn:
    """A numeric variable, standardised over all rows. Infinite cells count as missing."""

    values: Floats
    centre: float = 0.0
    scale: float = np.inf
    width: int = 1

    @classmethod
    def of(cls, values: Floats) -> "NumberColumn":
        finite = np.isfinite(values)
        known = values
        if not finite.all():
            known, values = values[finite], np.where(finite, values, np.nan)
        # Dividing first keeps the squares of very large and very small units in range.
        magnitude = float(np.abs(known).max(initial=0.0))
        if magnitude == 0:
            return cls(values)
        known = known / magnitude
        centre = known.mean()
        known -= centre
        spread = float(np.sqrt(known @ known / len(known)))
        if spread < _ROUNDING_ERROR:
            return cls(values)
        return cls(values, centre * magnitude, spread * magnitude)

    def encode(self, rows: Ints) -> Floats:
        return (self.values.take(rows) - self.centre) / self.scale


@dataclass(frozen=True)
class CategoryColumn:
    """A categorical variable: an indicator for each level but the commonest. Rare levels merge."""

    codes: Ints
    """0 for the commonest level, -1 where the cell is missing."""
    width: int

    @classmethod
    def of(cls, values: pd.Series) -> "CategoryColumn":
        codes, _ = pd.factorize(values)
        counts = np.bincount(codes[codes >= 0])
        rank = np.argsort(np.argsort(-counts, kind="stable"))
        common = min(int((counts >= _FEWEST_ROWS_IN_A_LEVEL).sum()), _MOST_LEVELS - 1)
        merged = np.append(np.minimum(rank, common), -1).astype(np.int8)
        return cls(merged[codes], max(int(merged.max()), 1))

    def encode(self, rows: Ints) -> Floats:
        codes = self.codes[rows]
        return np.where(codes < 0, np.nan, codes == np.arange(1, self.width + 1)[:, None])


Column = NumberColumn | CategoryColumn


def as_column(values: pd.Series) -> Column:
    """Numbers, dates and durations are numeric; everything else is categorical."""
    if values.dtype == object:
        values = values.infer_objects()
    if values.dtype.kind in "mM":
        values = (values - values.min()) / pd.Timedelta(seconds=1)
    if values.dtype.kind in "iuf":
        return NumberColumn.of(values.to_numpy(dtype=np.float64))
    return CategoryColumn.of(values)
