"""The few columns of a wide table that are worth a place in the label's graph."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri, expit

from comnivore.arrays import Bools, Floats, Ints
from comnivore.causal.variables import Variables
from comnivore.voters.pools import Pool
from comnivore.voters.statistics import Statistics, gather_statistics

MOST_FEATURES = 32
_MOST_CELLS = 10_000_000
_FALSE_ALARMS = 0.05
"""How many unrelated columns may be expected to pass a test of all columns."""


@dataclass(frozen=True)
class Screening:
    """One entry for each variable."""

    kept: Bools
    related: Floats
    """The probability that it goes with the label, taken alone."""


def screen(variables: Variables, always: Collection[str], seed: int) -> Screening:
    """Keep the columns that add most to a regression on the label, then the strongest alone.

    The first kind finds causes that mask each other; the second, their causes and effects. A
    table that is narrow enough keeps every column.
    """
    assert variables.label is not None
    statistics = gather_statistics(variables.frame, variables.environments, seed=seed)
    parts = list(statistics.environments.values()) or [statistics.pooled]
    # A relation that reverses shows only in the environments apart, a faint one only in their pool.
    splits = [parts, [Pool.of(parts)]] if len(parts) > 1 else [parts]
    regressions = [_Regression(split, variables.names.index(variables.label)) for split in splits]

    def strength() -> Floats:
        return np.asarray(np.max([regression.strength() for regression in regressions], axis=0))

    given = np.isin(variables.names, list(always))
    related = np.max([regression.probability() for regression in regressions], axis=0)
    if (~given).sum() <= MOST_FEATURES:
        return Screening(np.ones_like(given), related)
    alone, chosen = strength(), np.zeros_like(given)
    while chosen.sum() < MOST_FEATURES:
        offers = np.where(given | chosen, 0, strength())
        best = int(np.argmax(offers))
        if offers[best] <= 1:
            break
        chosen[best] = True
        for regression in regressions:
            regression.adjust_for(best)
    rest = np.where(given | chosen, 0, alone)
    strongest = np.argsort(-rest, kind="stable")[: MOST_FEATURES - chosen.sum()]
    chosen[strongest[rest[strongest] > 1]] = True
    return Screening(given | chosen, related)


class _Regression:
    """Residuals in each part of the rows apart."""

    def __init__(self, parts: list[Statistics], label: int) -> None:
        self._starts, self._columns = parts[0].starts, parts[0].columns
        limit = max(_MOST_CELLS // self._starts[-1] // len(parts), 200)
        self._samples = [_centred(part.sample(limit)) for part in parts]
        self._label = self._columns(label)
        self._freedom: Ints = np.diff(self._starts) * len(self._label) * len(parts)
        self._critical = chdtri(self._freedom, _FALSE_ALARMS / len(self._freedom))

    def strength(self) -> Floats:
        """Each variable's tie to what is left of the label; above 1 it is significant."""
        return np.asarray(self._chi_square() / self._critical)

    def probability(self) -> Floats:
        """The same evidence by the BIC, where one of all the variables is expected to be tied."""
        rows = np.mean([len(sample) for sample in self._samples])
        evidence = (self._chi_square() - self._freedom * np.log(rows)) / 2
        return np.asarray(expit(evidence - np.log(len(evidence))))

    def adjust_for(self, variable: int) -> None:
        for sample in self._samples:
            basis = _basis(sample[:, self._columns(variable)])
            sample -= basis @ (basis.T @ sample)

    def _chi_square(self) -> Floats:
        total = np.zeros(self._starts[-1])
        for sample in self._samples:
            explained = ((_basis(sample[:, self._label]).T @ sample) ** 2).sum(axis=0)
            total += len(sample) * explained / (np.einsum("ij,ij->j", sample, sample) + 1e-6)
        return np.add.reduceat(total, self._starts[:-1])


def _centred(sample: Floats) -> Floats:
    """Missing cells become their column's mean."""
    known = ~np.isnan(sample)
    means = np.nansum(sample, axis=0) / np.maximum(known.sum(axis=0), 1)
    return np.where(known, sample - means, 0.0)


def _basis(columns: Floats) -> Floats:
    axes, lengths, _ = np.linalg.svd(columns, full_matrices=False)
    return np.asarray(axes[:, lengths > 1e-4])
