"""The columns of a frame as numbers."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from comnivore import limits
from comnivore.arrays import Floats, Ints
from comnivore.data.cells import as_dates, as_numbers, category_text, spelling_key
from comnivore.data.columns import align_columns, name_key
from comnivore.data.wording import quoted
from comnivore.errors import InputError

_MOST_LEVELS = 1_000
_MOST_ONE_HOT = 64
_FURTHEST_DENSE = 30.0
_FURTHEST_CELL = 1e30
_FEWEST_ROWS_TO_JUDGE = 20
_TRUTH = {"True": "1", "False": "0"}
_ID_NAME = re.compile(r"(?i:^(unnamed: \d+|index|row|#)$|(^|[ _.-])id$)|[a-z](Id|ID)$")


@dataclass(frozen=True)
class NumberColumn:
    """Numbers, truth values or dates."""

    name: str
    centre: float
    scale: float
    has_gaps: bool
    """Whether the model sees that a cell is missing. If not, the cell counts as the mean."""
    dates: bool

    @property
    def width(self) -> int:
        return 1 + self.has_gaps

    def cells(self, values: pd.Series) -> Floats:
        standard = (_as_numbers(values, self.dates) - self.centre) / self.scale
        if not self.has_gaps:
            standard[np.isnan(standard)] = 0
        return np.asarray(standard.clip(-_FURTHEST_CELL, _FURTHEST_CELL))

    def dense(self, cells: Floats) -> Floats:
        filled = np.nan_to_num(cells).clip(-_FURTHEST_DENSE, _FURTHEST_DENSE)
        return np.column_stack([filled, np.isnan(cells)][: self.width])


@dataclass(frozen=True)
class CategoryColumn:
    """Categories, the commonest first. A rare or unseen one counts as missing."""

    name: str
    levels: tuple[str, ...]

    @property
    def width(self) -> int:
        return min(len(self.levels), _MOST_ONE_HOT)

    def cells(self, values: pd.Series) -> Floats:
        exact = {level: code for code, level in enumerate(self.levels)}
        loose = {_loosely(level): exact[level] for level in reversed(self.levels)}
        rows, seen = pd.factorize(category_text(values))
        codes = [exact.get(text, loose.get(_loosely(text), np.nan)) for text in seen]
        return np.asarray(np.array([*codes, np.nan])[rows])

    def dense(self, cells: Floats) -> Floats:
        return np.asarray(cells[:, None] == np.arange(self.width), dtype=np.float32)


@dataclass(frozen=True)
class Columns:
    """An encoder that finds its columns by name."""

    columns: tuple[NumberColumn | CategoryColumn, ...]
    for_trees: bool = False
    """It gives `cells`. Otherwise numbers are filled in, and categories become indicators."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @property
    def feature_names(self) -> list[str]:
        """The column that each feature comes from."""
        return [c.name for c in self.columns for _ in range(1 if self.for_trees else c.width)]

    @property
    def categorical_positions(self) -> list[int]:
        return [j for j, column in enumerate(self.columns) if isinstance(column, CategoryColumn)]

    def encode(self, table: pd.DataFrame) -> Floats:
        cells = self.cells(table)
        return cells if self.for_trees else self._dense(cells)

    def cells(self, table: pd.DataFrame) -> Floats:
        """One entry a column: a standardised number or a category's code, else NaN."""
        aligned = align_columns(table, self.names)
        cells = np.empty((len(table), len(self.columns)), dtype=np.float32, order="F")
        for j, column in enumerate(self.columns):
            cells[:, j] = column.cells(aligned.iloc[:, j])
        return cells

    def without(self, names: Collection[str]) -> "Columns":
        """The same, less these columns of the table."""
        return replace(self, columns=tuple(c for c in self.columns if c.name not in names))

    def with_gaps(self, names: Collection[str], seen: bool) -> "Columns":
        """The same, with the missing cells of these numeric columns seen, or else as the mean."""
        columns = (
            replace(c, has_gaps=seen) if isinstance(c, NumberColumn) and c.name in names else c
            for c in self.columns
        )
        return replace(self, columns=tuple(columns))

    def _dense(self, cells: Floats) -> Floats:
        ends = np.cumsum([0, *(column.width for column in self.columns)])
        dense = np.empty((len(cells), ends[-1]), dtype=np.float32, order="F")
        for j, column in enumerate(self.columns):
            dense[:, ends[j] : ends[j + 1]] = column.dense(cells[:, j])
        return dense


def fit_columns(
    frame: pd.DataFrame,
    keep: Collection[str] = (),
    avoid: Collection[str] = (),
    units: Ints | None = None,
) -> Columns:
    """The columns, in order of name so that the table's own order has no effect.

    Those that never vary or that identify the rows are left out, unless `keep` names them.
    Only categories that several `units` share are stored; by default each row is a unit.
    """
    kept, avoided = set(map(name_key, keep)), set(map(name_key, avoid))
    names = sorted((name for name in frame if name_key(name) not in avoided), key=name_key)
    if avoid and not names:
        raise InputError(f"With {quoted(avoid)} avoided, no column is left to learn from.")
    useful = [name for name in names if name_key(name) in kept or is_useful(frame[name], units)]
    # One column of counting numbers is still better than no feature at all.
    return Columns(tuple(_fit_column(frame[name], units) for name in useful or names))


def is_useful(values: pd.Series, units: Ints | None = None) -> bool:
    """Whether a column varies, and says more than who a row or a few rows are."""
    if values.nunique(dropna=False) <= 1 or identifies_rows(values):
        return False
    if is_categories(values):
        return bool(shared_levels(values, units))
    # The mean of so few would give their values away.
    known = values.notna().to_numpy()
    return bool(
        known.all() or known.sum() >= limits.FEWEST_UNITS or len(known) < _FEWEST_ROWS_TO_JUDGE
    )


def is_categories(values: pd.Series) -> bool:
    return not _is_dates(values) and not _is_numbers(values)


def shared_levels(values: pd.Series, units: Ints | None) -> list[str]:
    """The categories that enough units share to be stored, the commonest first."""
    owners = pd.Series(np.arange(len(values)) if units is None else units)
    by_level = owners.groupby(category_text(values).to_numpy())
    counts = by_level.size()[by_level.nunique() >= limits.FEWEST_UNITS]
    return list(counts.sort_values(ascending=False, kind="stable").index)


def is_named_as_id(name: object) -> bool:
    return bool(_ID_NAME.search(str(name)))


def identifies_rows(values: pd.Series) -> bool:
    """Whether a column only numbers or names the rows.

    >>> identifies_rows(pd.Series(range(100))), identifies_rows(pd.Series([20, 30] * 50))
    (True, False)
    """
    rows = values.count()
    if rows < _FEWEST_ROWS_TO_JUDGE or _is_dates(values):
        return False
    if not _is_numbers(values):
        return bool(values.nunique() > 0.9 * rows)
    numbers = _as_numbers(values, dates=False)
    numbers = numbers[~np.isnan(numbers)]
    if len(numbers) == 0 or (numbers != np.round(numbers)).any():
        return False
    repeats = rows - len(np.unique(numbers))
    is_named_so = is_named_as_id(values.name)
    if repeats > 0.1 * rows:
        # Files that were joined end to end each count from the start.
        return is_named_so and bool(np.mean(np.diff(numbers) == 1) > 0.9)
    # Whole-number measurements that lie this close together would often coincide.
    chance_repeats = min(rows, rows**2 / (2 * np.ptp(numbers) + 2))
    too_distinct = chance_repeats >= _FEWEST_ROWS_TO_JUDGE / 2 and repeats < chance_repeats / 10
    return bool(too_distinct or is_named_so)


def _fit_column(values: pd.Series, units: Ints | None) -> NumberColumn | CategoryColumn:
    name, dates = str(values.name), _is_dates(values)
    if is_categories(values):
        return CategoryColumn(name, tuple(shared_levels(values, units)[:_MOST_LEVELS]))
    numbers = _as_numbers(values, dates)
    known = numbers[~np.isnan(numbers)]
    if len(known) == 0:
        return NumberColumn(name, 0.0, 1.0, has_gaps=False, dates=dates)
    # A few wild cells must not squeeze all the others together.
    tamed = known.clip(*np.quantile(known, [0.01, 0.99], method="nearest"))
    if np.ptp(tamed) == 0:
        tamed = known
    scale = float(tamed.std()) if np.ptp(tamed) else 1.0
    return NumberColumn(name, float(tamed.mean()), scale, len(known) < len(numbers), dates)


def _is_numbers(values: pd.Series) -> bool:
    kinds = {"integer", "floating", "mixed-integer-float", "decimal", "boolean", "timedelta64"}
    return pd.api.types.infer_dtype(values) in kinds


def _is_dates(values: pd.Series) -> bool:
    return pd.api.types.infer_dtype(values) in {"datetime64", "datetime", "date"}


def _as_numbers(values: pd.Series, dates: bool) -> Floats:
    """Floats, with NaN for a missing or infinite cell. Dates and durations become days."""
    if dates:
        values = as_dates(values) - pd.Timestamp(0)
    if pd.api.types.is_timedelta64_dtype(values):
        values = values / pd.Timedelta(days=1)
    elif not pd.api.types.is_numeric_dtype(values):
        values = as_numbers(category_text(values).replace(_TRUTH))
    numbers = values.to_numpy(dtype=float, na_value=np.nan)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def _loosely(text: str) -> float | str:
    """What stays of a category in a file that reads "01" as 1, or spells it a little otherwise."""
    try:
        return float(text)
    except ValueError:
        return spelling_key(text)
