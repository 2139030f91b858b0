"""A nuisance set against the label: which rows go along with it, and which against."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

import numpy as np
import pandas as pd
from scipy.stats import chi2

from comnivore.arrays import Bools, Floats, Ints
from comnivore.end_models.task import Task, in_bands
from comnivore.features.statistics import cramers_v, without_group_means
from comnivore.shortcuts.directions import is_two_sided, low_and_high
from comnivore.shortcuts.nuisance import Nuisance
from comnivore.shortcuts.sides import components, guess_sides
from comnivore.shortcuts.splits import Split

SAME_ROWS = 0.5
"""Two suspects whose `overlap` is greater are one thing."""
# A class goes against a side that it takes this much less often than the average class does.
_RARE_LIFT = 0.8
# Past this many rows against the nuisance, a class's say in a comparison grows no further.
_FULL_SAY = 30
_FEWEST_ROWS = 10
_CHANCE = 1e-3
_REST = "the rest"
# A split was fitted to have rows on the far side, so they must lie deeper than a guess's.
_GUESS_DEPTH, _SPLIT_DEPTH = 0.5, 0.7
# In standard deviations. The two halves of one bell curve are 2.65 apart.
_LEAST_SEPARATION, _CLEAR_SEPARATION, _WIDE_SEPARATION = 3.2, 4.5, 5.5


@dataclass(frozen=True)
class Suspect:
    """Arrays have one entry a row."""

    nuisance: Nuisance
    values: Floats
    """What the correction keeps the model's scores from following."""
    levels: pd.Categorical
    against: Bools
    """The row's side of the nuisance points to another class than its own."""
    sides: pd.Categorical
    """What is balanced within each class: the levels, or along and against where they are many."""
    separation: float = np.inf
    """How far apart inferred sides lie, in standard deviations of one."""
    depth: float = 1.0
    """How far over the line the rows against lie: near 0 for errors, near 1 for true ones."""
    deep: Bools | None = None
    """The rows whose side is beyond doubt, if not all are."""

    @classmethod
    def of(cls, nuisance: Nuisance, task: Task) -> "Suspect":
        """Unless the nuisance has levels, a row's level is the class that its values suggest."""
        values = components(nuisance.values)
        levels = nuisance.levels
        is_plain = nuisance.named or nuisance.source == "other column"
        if levels is None and is_plain and values.shape[1] == 1:
            levels = (low_and_high if is_two_sided(values[:, 0]) else in_bands)(values[:, 0])
        if levels is not None:
            return cls(nuisance, values, levels, _rare_cells(task.y, levels.codes), levels)
        guess = guess_sides(values, task.y, task.folds)
        sure = _is_clear(guess.separation, guess.depth, _GUESS_DEPTH)
        suggested = np.where(sure & guess.doubtful, task.y, guess.classes)
        levels = pd.Categorical.from_codes(suggested, [f"typical of {c}" for c in task.classes])
        against = suggested != task.y
        typical = pd.Categorical.from_codes(against.astype(int), ["typical", "unusual"])
        sides = levels if len(task.classes) == 2 else typical
        return cls(nuisance, values, levels, against, sides, guess.separation, guess.depth)

    @classmethod
    def of_split(cls, nuisance: Nuisance, split: Split, task: Task) -> "Suspect":
        suspect = cls.of(nuisance, task)
        depths = np.where(split.sides, split.positions, -split.positions)
        classes = pd.Series(depths[suspect.against]).groupby(task.y[suspect.against])
        depth = suspect.say(classes.size().to_numpy()) @ classes.median()
        return replace(
            suspect, separation=split.separation, depth=depth, deep=depths > _SPLIT_DEPTH
        )

    @property
    def is_coherent(self) -> bool:
        """Whether its sides are two kinds of row, even if some rows are put on the wrong one."""
        is_fitted = self.nuisance.source == "split" and self.separation > _LEAST_SEPARATION
        return self.is_opposed or (
            is_fitted and self.depth > _GUESS_DEPTH and self.has_rows_against
        )

    @property
    def has_wide_gap(self) -> bool:
        return self.separation > _WIDE_SEPARATION

    @property
    def has_rows_against(self) -> bool:
        return bool(self.against.sum() >= _FEWEST_ROWS)

    @property
    def is_opposed(self) -> bool:
        """Whether there are true counter-examples to test it on."""
        least = _GUESS_DEPTH if self.deep is None else _SPLIT_DEPTH
        return _is_clear(self.separation, self.depth, least) and self.has_rows_against

    def take(self, rows: Ints) -> "Suspect":
        return replace(
            self,
            values=self.values[rows],
            levels=self.levels[rows],
            against=self.against[rows],
            sides=self.sides[rows],
            deep=None if self.deep is None else self.deep[rows],
        )

    def in_words(self) -> "Suspect":
        """With the words for each level, where some fit."""
        told = self.nuisance.describer and self.nuisance.describer(self.levels)
        if not told:
            return self
        ranked = tuple(dict.fromkeys(w for rank in zip_longest(*told.sides) for w in rank if w))
        nuisance, name = replace(self.nuisance, words=ranked), self.nuisance.name
        if not name:
            name = " / ".join((*side, _REST)[0] for side in told.sides)
            nuisance = replace(nuisance, usual=told.usual, describes_label=told.describes_label)
        sides = [" or ".join(side[:2]) or _REST for side in told.sides]
        described = replace(self, nuisance=nuisance)
        return described.called(name, sides) if len(set(sides)) == len(sides) == 2 else described

    def called(self, name: str, sides: Sequence[str]) -> "Suspect":
        levels = self.levels.rename_categories(sides)
        return replace(
            self, nuisance=replace(self.nuisance, name=name), levels=levels, sides=levels
        )

    def in_place_of(self, other: "Suspect") -> "Suspect":
        """These two sides under the other's name, and its names for them."""
        fused = replace(self, nuisance=other.nuisance)
        agree = np.mean(self.levels.codes == other.levels.codes) > 0.5
        return fused.called(other.nuisance.name, other.levels.categories[:: 1 if agree else -1])

    def crosses_classes(self, y: Ints) -> bool:
        """Whether most classes have rows against it. A kind of one class is found in no other."""
        counts = np.bincount(y, self.against & (True if self.deep is None else self.deep))
        return bool(np.mean(counts >= _FEWEST_ROWS / 2) > 0.5)

    @staticmethod
    def say(sizes: Ints) -> Floats:
        """Each class's share in a comparison, from how many rows it has to compare."""
        return np.asarray(np.minimum(sizes, _FULL_SAY) / max(np.minimum(sizes, _FULL_SAY).sum(), 1))

    def strength(self, y: Ints) -> float:
        """Cramér's V between label and levels, as if the classes were of one size."""
        return float(cramers_v(_shares(y, self.levels.codes)))

    def comparison(self, y: Ints, rows: Bools | None = None) -> tuple[Floats, Floats]:
        """Weights that average over the `rows` along and against, with the same mix of classes."""
        sides = [side if rows is None else side & rows for side in (~self.against, self.against)]
        sizes = np.array([np.bincount(y, side) for side in sides])
        along, against = (self.say(sizes.min(axis=0)) / np.maximum(sizes, 1))[:, y] * sides
        return along, against

    def leaning(self, scores: Floats, y: Ints, beside: Sequence["Suspect"] = ()) -> float:
        """The share of the scores' gaps between classes that comes by way of the nuisance.

        How the scores follow it is read within the classes, where the label cannot be the cause.
        """
        every = np.hstack([self.values, *(each.values for each in beside)])
        values, within = without_group_means(every, y), without_group_means(scores, y)
        own = np.s_[: self.values.shape[1]]
        slopes = np.linalg.lstsq(values, within)[0][own]
        explained = len(y) * ((values[:, own] @ slopes) ** 2).sum() / ((within**2).sum() + 1e-12)
        if chi2.sf(explained, max(len(slopes), 1)) > _CHANCE:
            return 0.0
        through = (every - values)[:, own] @ slopes
        gaps = scores - within - scores.mean(axis=0)
        return float((through * gaps).sum() / max((gaps**2).sum(), 1e-12))

    def overlap(self, other: "Suspect", y: Ints) -> float:
        """How much likelier a row is to go against it if it goes against the other."""
        along, against = other.comparison(y)
        return float((against - along) @ self.against)

    def moves(self, y: Ints, environments: Ints) -> bool:
        """Whether rows go against it clearly more often in some environments than in others."""
        _, cell = np.unique(environments * (y.max() + 1) + y, return_inverse=True)
        rate = (np.bincount(y, self.against) / np.maximum(np.bincount(y), 1))[y]
        excess = np.bincount(cell, self.against - rate)
        variance = np.bincount(cell, rate * (1 - rate)) + 1e-9
        statistic, freedom = (excess**2 / variance).sum(), len(excess) - len(np.unique(y))
        # Beyond chance, and by a standard deviation of a quarter in the log odds.
        material = (statistic - freedom) / variance.sum() > 0.25**2
        return bool(freedom > 0 and material and chi2.sf(statistic, freedom) < _CHANCE)


def _is_clear(separation: float, depth: float, least_depth: float) -> bool:
    return bool(separation > _CLEAR_SEPARATION and depth > least_depth)


def _shares(y: Ints, levels: Ints) -> Floats:
    """Of each level within each class, for the classes and levels that occur."""
    y, levels = (np.unique(codes, return_inverse=True)[1] for codes in (y, levels))
    counts = np.zeros((y.max() + 1, levels.max() + 1))
    np.add.at(counts, (y, levels), 1)
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))


def _rare_cells(y: Ints, levels: Ints) -> Bools:
    shares = _shares(y, levels)
    rare = shares < _RARE_LIFT * shares.mean(axis=0)
    y, levels = (np.unique(codes, return_inverse=True)[1] for codes in (y, levels))
    return np.asarray(rare[y, levels])
