"""The rows on which environments are compared, and least squares within environments."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from comnivore.arrays import Floats, Ints
from comnivore.features.columns import Columns

_MOST_ROWS = 30_000
_MOST_IMBALANCE = 6
_MOST_LEVELS = 32
_FEWEST_ROWS_IN_A_LEVEL = 8
_MOST_SHIFTING = 8
_FURTHEST = 30.0
_RIDGE = 1e-6


@dataclass(frozen=True)
class Environments:
    """A code from 0 for each row, in ascending order and with none left out."""

    codes: Ints

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.codes)

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes

    def sums(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.starts)

    def means(self, values: Floats) -> Floats:
        return np.asarray((self.sums(values).T / self.sizes).T)

    def centre(self, values: Floats) -> Floats:
        """The values less their environment's mean."""
        return np.asarray(values - self.means(values)[self.codes])

    def split(self, values: Floats) -> list[Floats]:
        return np.split(values, self.starts[1:])

    def among(self, rows: NDArray[Any]) -> "Environments":
        return Environments(np.unique(self.codes[rows], return_inverse=True)[1])


@dataclass(frozen=True)
class Sample:
    """Rows sorted by environment. `classes` counts the classes, and is 0 for regression."""

    cells: Floats
    categorical: frozenset[int]
    y: NDArray[Any]
    classes: int
    environments: Environments
    units: Ints

    def __len__(self) -> int:
        return len(self.y)

    def basis(self, column: int, knots: int = 7) -> Floats:
        """Terms that can follow any smooth curve in a column. A number comes first, as it is."""
        values = self.cells[:, column].astype(float)
        if column in self.categorical:
            return _indicators(values)
        return _curve(values, min(knots, len(self) // 300))

    @cached_property
    def label(self) -> Floats:
        """Shape (n, k): an indicator a class, or the label as its only column."""
        return np.eye(self.classes)[self.y] if self.classes else self.y[:, None]

    @cached_property
    def label_basis(self) -> Floats:
        """Terms that can follow any smooth function of the label."""
        return self.label if self.classes else _curve(self.y, min(3, len(self) // 300))

    @cached_property
    def shifting(self) -> list[int]:
        """The few numeric columns whose means differ the most between environments."""
        numbers = [j for j in range(self.cells.shape[1]) if j not in self.categorical]
        values = np.nan_to_num(self.cells[:, numbers]).clip(-_FURTHEST, _FURTHEST)
        shifts = self.environments.means(values).std(axis=0)
        return [numbers[j] for j in np.argsort(-shifts)[:_MOST_SHIFTING]]


def draw_sample(
    features: Columns,
    frame: pd.DataFrame,
    y: NDArray[Any],
    classes: int,
    environments: Ints,
    units: Ints,
    seed: int,
) -> Sample:
    """All the rows, unless the table is long or one class swamps the rest."""
    luck = np.random.default_rng(seed).random(len(y))
    rows = np.arange(len(y))
    if classes:
        counts = np.bincount(y)
        most = _MOST_IMBALANCE * max(len(y) - counts.max(), 100)
        rows = np.flatnonzero(luck * counts[y] < most)
    if len(rows) > _MOST_ROWS:
        crowding = np.bincount(environments)[environments] * (counts[y] if classes else 1.0)
        rows = rows[np.argsort((luck * crowding)[rows])[:_MOST_ROWS]]
    rows = rows[np.argsort(environments[rows], kind="stable")]
    return Sample(
        features.cells(frame.iloc[rows]),
        frozenset(features.categorical_positions),
        y[rows] if classes else (y[rows] - y.mean()) / (y.std() or 1.0),
        classes,
        Environments(np.unique(environments[rows], return_inverse=True)[1]),
        units[rows],
    )


def least_squares(terms: Floats, target: Floats) -> Floats:
    """The coefficients, which stay finite where terms are collinear."""
    ridge = _RIDGE * len(terms) * np.eye(terms.shape[1])
    return np.linalg.solve(terms.T @ terms + ridge, terms.T @ target)


def residuals(terms: Floats, target: Floats) -> Floats:
    return np.asarray(target - terms @ least_squares(terms, target))


def whitener(centred: Floats) -> Floats:
    """The matrix that turns the terms into uncorrelated ones of unit variance."""
    variances, directions = np.linalg.eigh(centred.T @ centred / len(centred))
    real = variances > _RIDGE
    return np.asarray(directions[:, real] / np.sqrt(variances[real]))


def _curve(values: Floats, knots: int) -> Floats:
    missing = np.isnan(values)
    x = np.nan_to_num(values).clip(-_FURTHEST, _FURTHEST)
    known = np.sort(x[~missing])
    inner = known[(known > known[:1].sum()) & (known < known[-1:].sum())]
    terms = [x]
    if len(inner):
        places = np.unique(inner[np.arange(1, knots + 1) * len(inner) // (knots + 1)])
        terms += [x**2 / 2, *(np.maximum(x - place, 0) for place in places)]
    if missing.sum() >= _FEWEST_ROWS_IN_A_LEVEL:
        terms.append(missing.astype(float))
    return np.array(terms).T


def _indicators(codes: Floats) -> Floats:
    counts = np.bincount(codes[codes < _MOST_LEVELS].astype(int))
    return np.asarray(codes[:, None] == np.flatnonzero(counts >= _FEWEST_ROWS_IN_A_LEVEL), float)
