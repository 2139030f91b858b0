"""Mean and covariance from blocks of rows, by expectation-maximisation where cells are missing."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from comnivore.arrays import Floats

_MOST_ROUNDS = 50
_CONVERGED = 1e-4
_RIDGE = 1e-9
_CELLS_AT_ONCE = 2**21


class Moments(NamedTuple):
    """Maximum-likelihood estimates. A column with no value at all has mean and variance 0."""

    mean: Floats
    covariance: Floats
    shared_rows: Floats
    """For each pair of columns, the number of rows in which both have a value."""


def estimate_moments(blocks: Iterable[Floats], sample: Callable[[], Floats]) -> Moments:
    """Pass once over `blocks`, overwriting them. `sample` teaches how to fill cells of NaN."""
    total = _Total()
    guess = None
    for block in blocks:
        if guess is None and np.isnan(block).any():
            guess = _fit_incomplete(sample())
        total.add(block, guess)
    return total.moments()


class _Total:
    """Sums around the first block's mean, which keeps a large mean from hiding a small spread."""

    def __init__(self) -> None:
        self.rows = 0

    def add(self, block: Floats, guess: Moments | None) -> None:
        width = block.shape[1]
        shared: Floats = np.full((width, width), float(len(block)))
        doubt: Floats = np.zeros((width, width))
        if guess is not None:
            known = 1.0 - np.isnan(block)
            shared = known.T @ known
            block, doubt = _fill(block, guess)
        if self.rows == 0:
            self.origin = block.mean(axis=0)
            self.sums = np.zeros(width)
            self.products, self.shared = np.zeros((2, width, width))
        block -= self.origin
        self.rows += len(block)
        self.sums += block.sum(axis=0)
        self.products += block.T @ block + doubt
        self.shared += shared

    def moments(self) -> Moments:
        shift = self.sums / self.rows
        covariance = self.products / self.rows - np.outer(shift, shift)
        return Moments(self.origin + shift, covariance, self.shared)


def _fit_incomplete(rows: Floats) -> Moments:
    masked = np.ma.masked_invalid(rows)
    variance = masked.var(axis=0).filled(0.0)
    guess = Moments(masked.mean(axis=0).filled(0.0), np.diag(variance), np.empty(0))
    tolerance = _CONVERGED * np.sqrt(np.outer(variance, variance)) + _RIDGE
    for _ in range(_MOST_ROUNDS):
        total = _Total()
        total.add(rows, guess)
        previous, guess = guess, total.moments()
        if (np.abs(guess.covariance - previous.covariance) <= tolerance).all():
            break
    return guess


def _fill(block: Floats, guess: Moments) -> tuple[Floats, Floats]:
    """Fill cells with their expectation given the row; also return the covariance that omits."""
    width = block.shape[1]
    variance = np.diag(guess.covariance)
    varies = variance > _RIDGE**2
    precision = np.linalg.inv(guess.covariance + np.diag(np.where(varies, _RIDGE * variance, 1.0)))
    absent = np.isnan(block)
    filled = np.where(absent, 0.0, block - guess.mean)
    pull = filled @ precision
    absent &= varies
    gaps = absent.sum(axis=1)
    doubt = np.zeros(width * width)
    for size in np.unique(gaps[gaps > 0]):
        alike = np.flatnonzero(gaps == size)
        for rows in np.array_split(alike, 1 + len(alike) * size**2 // _CELLS_AT_ONCE):
            columns = np.nonzero(absent[rows])[1].reshape(-1, size)
            pairs = columns[:, :, None] * width + columns[:, None, :]
            spread = np.linalg.inv(precision.ravel()[pairs])
            cells = rows[:, None], columns
            filled[cells] = -np.einsum("rij,rj->ri", spread, pull[cells])
            doubt += np.bincount(pairs.ravel(), spread.ravel(), width * width)
    return filled + guess.mean, doubt.reshape(width, width)
