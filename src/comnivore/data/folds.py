"""Folds that keep each unit together and spread every stratum evenly."""

import numpy as np

from comnivore.arrays import Ints

FOLDS = 5


def assign_folds(strata: Ints, units: Ints, seed: int, count: int = FOLDS) -> Ints:
    """A fold from 0 up for each row; fewer than `count` folds if there are fewer units.

    A unit counts towards its rarest stratum, since those rows are the ones that must be spread.
    """
    _, unit, sizes = np.unique(units, return_inverse=True, return_counts=True)
    _, stratum, frequency = np.unique(strata, return_inverse=True, return_counts=True)
    rarity = np.argsort(np.argsort(frequency, kind="stable"))
    rarest = np.full(len(sizes), len(frequency))
    np.minimum.at(rarest, unit, rarity[stratum])
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    fold_of_unit = np.empty(len(sizes), dtype=np.intp)
    fold_of_unit[np.lexsort((shuffled, -sizes, rarest))] = np.arange(len(sizes)) % count
    return fold_of_unit[unit]
