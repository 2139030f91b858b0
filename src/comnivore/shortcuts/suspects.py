"""A nuisance set against the label: which rows go along with it, and which against."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.stats import chi2

from comnivore.arrays import Bools, Floats, Ints
from comnivore.end_models.task import Task, in_bands
from comnivore.features.statistics import cramers_v, without_group_means
from comnivore.shortcuts.directions import is_two_sided, low_and_high
from comnivore.shortcuts.nuisance import Nuisance
from comnivore.shortcuts.sides import components, guess_sides

# A class goes against a side that it takes this much less often than the average class does.
_RARE_LIFT = 0.8
# Past this many rows against the nuisance, a class's say in a comparison grows no further.
_FULL_SAY = 30
_OVERLAP = 0.15
_DEPTH = 0.5
# A direction was picked for having rows on the far side, so more is asked of it.
_DIRECTION_DEPTH = 0.75


@dataclass(frozen=True)
class Suspect:
    """Arrays have one entry a row."""

    nuisance: Nuisance
    values: Floats
    """What the penalty keeps the model's scores from following."""
    levels: pd.Categorical
    against: Bools
    """The row's side of the nuisance points to another class than its own."""
    sides: pd.Categorical
    """What is balanced within each class: the levels, or along and against where they are many."""
    sure: bool = True
    """The rows against it are true counter-examples, not the errors of a guess at its sides."""

    @classmethod
    def of(cls, nuisance: Nuisance, task: Task) -> "Suspect":
        """Unless the nuisance has levels, a row's level is the class that its values suggest."""
        values = components(nuisance.values)
        levels = nuisance.levels
        if levels is None and nuisance.named and values.shape[1] == 1:
            levels = (low_and_high if is_two_sided(values[:, 0]) else in_bands)(values[:, 0])
        if levels is not None:
            sure = nuisance.source != "direction" or (
                guess_sides(values, task.y, task.folds).depth > _DIRECTION_DEPTH
            )
            return cls(nuisance, values, levels, _rare_cells(task.y, levels.codes), levels, sure)
        guess = guess_sides(values, task.y, task.folds)
        sure = guess.depth > _DEPTH
        suggested = np.where(sure & guess.doubtful, task.y, guess.classes)
        levels = pd.Categorical.from_codes(suggested, [f"typical of {c}" for c in task.classes])
        against = suggested != task.y
        typical = pd.Categorical.from_codes(against.astype(int), ["typical", "unusual"])
        sides = levels if len(task.classes) == 2 else typical
        return cls(nuisance, values, levels, against, sides, sure)

    def take(self, rows: Ints) -> "Suspect":
        return replace(
            self,
            values=self.values[rows],
            levels=self.levels[rows],
            against=self.against[rows],
            sides=self.sides[rows],
        )

    def in_words(self) -> "Suspect | None":
        """With the best words for each level, or None if they only describe the label."""
        if self.nuisance.describer is None:
            return self
        if (words := self.nuisance.describer(self.levels)) is None:
            return None
        is_nameless = self.nuisance.source == "direction"
        name = " / ".join(side[0] for side in words) if is_nameless else self.nuisance.name
        ranked = tuple(dict.fromkeys(word for rank in zip(*words, strict=True) for word in rank))
        nuisance = replace(self.nuisance, name=name, words=ranked, describer=None)
        names = [" or ".join(side[:2]) for side in words]
        if len(names) != 2 or names[0] == names[1]:
            return replace(self, nuisance=nuisance)
        levels = self.levels.rename_categories(names)
        return replace(self, nuisance=nuisance, levels=levels, sides=levels)

    def strength(self, y: Ints) -> float:
        """Cramér's V between label and levels, as if the classes were of one size."""
        return float(cramers_v(_shares(y, self.levels.codes)))

    def comparison(self, y: Ints, rows: Bools | None = None) -> tuple[Floats, Floats]:
        """Weights that average over the `rows` along and against, with the same mix of classes."""
        sides = [side if rows is None else side & rows for side in (~self.against, self.against)]
        sizes = np.array([np.bincount(y, side) for side in sides])
        say = np.minimum(sizes.min(axis=0), _FULL_SAY)
        along, against = (say / max(say.sum(), 1) / np.maximum(sizes, 1))[:, y] * sides
        return along, against

    def leaning(self, scores: Floats, y: Ints) -> float:
        """The share of the scores' gaps between classes that comes by way of the nuisance.

        How the scores follow it is read within the classes, where the label cannot be the cause.
        """
        values, within = without_group_means(self.values, y), without_group_means(scores, y)
        through = (self.values - values) @ np.linalg.lstsq(values, within)[0]
        gaps = scores - within - scores.mean(axis=0)
        return float((through * gaps).sum() / max((gaps**2).sum(), 1e-12))

    def follows(self, other: "Suspect", y: Ints) -> bool:
        """Whether the same rows tend to go against both, so that they may be one thing."""
        along, against = other.comparison(y)
        return bool((against - along) @ self.against > _OVERLAP)

    def moves(self, y: Ints, environments: Ints) -> bool:
        """Whether rows go against it clearly more often in some environments than in others."""
        _, cell = np.unique(environments * (y.max() + 1) + y, return_inverse=True)
        rate = (np.bincount(y, self.against) / np.maximum(np.bincount(y), 1))[y]
        excess = np.bincount(cell, self.against - rate)
        variance = np.bincount(cell, rate * (1 - rate)) + 1e-9
        statistic, freedom = (excess**2 / variance).sum(), len(excess) - len(np.unique(y))
        # Beyond chance, and by a standard deviation of a quarter in the log odds.
        material = (statistic - freedom) / variance.sum() > 0.25**2
        return bool(freedom > 0 and material and chi2.sf(statistic, freedom) < 1e-3)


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
