"""A table's variables as columns of numbers: one for a number, indicators for a category."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from comnivore.arrays import Floats, Ints
from comnivore.data.numbers import number_readings
from comnivore.errors import InputError

_MOST_LEVELS = 16
_FEWEST_ROWS_IN_A_LEVEL = 3
_ROUNDING_ERROR = 1e-13
# A normal variable has 3, an exponential one 9, and one wild cell among n nearly n.
_MOST_KURTOSIS = 40


@dataclass(frozen=True)
class NumberColumn:
    """A numeric variable, standardised over all rows. Infinite cells count as missing.

    Where a few extreme cells would decide every correlation, normal scores replace the values.
    """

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
        squares = known * known
        if squares @ squares / len(known) > min(_MOST_KURTOSIS, len(known) / 2) * spread**4:
            scores = pd.Series(ndtri((pd.Series(values).rank() - 0.5) / len(known)))
            return cls(scores.to_numpy(), scores.mean(), scores.std(ddof=0))
        return cls(values, centre * magnitude, spread * magnitude)

    def encode(self, rows: Ints) -> Floats:
        """Shape (width, rows), as for a category."""
        return (self.values.take(rows)[None] - self.centre) / self.scale


@dataclass(frozen=True)
class CategoryColumn:
    """A categorical variable: an indicator for each level but the commonest. Rare levels merge."""

    codes: Ints
    """0 for the commonest level, -1 where the cell is missing."""
    width: int

    @classmethod
    def of(cls, codes: Ints) -> "CategoryColumn":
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
    try:
        codes, levels = pd.factorize(values)
    except (TypeError, NotImplementedError) as error:
        raise InputError(f"The column {values.name!r} must hold one value a cell.") from error
    # Decimals, and numbers that a stray "?" turned into text, would be lost as rare levels.
    if len(levels) > _MOST_LEVELS and values.dtype != "category":
        for numbers in number_readings([str(level).strip() for level in levels]).values():
            return NumberColumn.of(np.append(numbers, np.nan)[codes])
    return CategoryColumn.of(codes)
