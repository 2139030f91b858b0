"""How one shortcut goes with the label: counts, and a few rows that show it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from comnivore.arrays import Ints
from comnivore.data.bands import bands
from comnivore.data.training_set import TrainingSet
from comnivore.report.relation import relation
from comnivore.shortcuts.nuisance import Shortcut

# A cell is rare below this share of the rows that it would have with no shortcut.
_RARE = 0.5
_LABELS_SHOWN = 3
_EXAMPLES = 4
_LABEL_BANDS = 3


@dataclass(frozen=True)
class Cell:
    """Some of the rows that have one label and lie on one side of a shortcut."""

    label: str
    side: str
    rows: int
    rare: bool
    examples: tuple[int, ...]


@dataclass(frozen=True)
class Profile:
    """A shortcut, and what the training rows show of it. Either frame may be empty."""

    shortcut: Shortcut
    counts: pd.DataFrame
    """Labels by sides."""
    cells: tuple[Cell, ...]
    """The rare ones first."""
    relation: pd.DataFrame
    """For a table's column; see `relation`."""

    @property
    def rare(self) -> pd.DataFrame:
        """Which of `counts` go against the shortcut."""
        return _lift(self.counts) < _RARE

    @property
    def share_against(self) -> float:
        """The share of the rows that lie in rare cells."""
        counts = self.counts.to_numpy()
        return float(counts[self.rare.to_numpy()].sum() / counts.sum()) if counts.size else 0.0


def profile(shortcut: Shortcut, training: TrainingSet, seed: int) -> Profile:
    """Count label by side, and sample examples."""
    is_column = shortcut.source in ("feature", "column")
    column = training.rows.column(shortcut.name) if is_column else None
    moving = pd.DataFrame() if column is None else relation(training, column)
    if shortcut.levels is None:
        return Profile(shortcut, pd.DataFrame(), (), moving)
    sides = shortcut.levels
    labels = (
        pd.Categorical.from_codes(training.y, training.classes)
        if training.classes
        else bands(pd.Series(training.y), _LABEL_BANDS)
    )
    shape = len(labels.categories), len(sides.categories)
    known = (labels.codes >= 0) & (sides.codes >= 0)
    flat = np.ravel_multi_index((labels.codes[known], sides.codes[known]), shape)
    counts = pd.DataFrame(
        np.bincount(flat, minlength=shape[0] * shape[1]).reshape(shape),
        index=labels.categories.astype(str),
        columns=sides.categories.astype(str),
    )
    rng = np.random.default_rng(seed)
    cells = []
    for label, chosen, rare in _telling_cells(counts):
        rows = np.flatnonzero((labels.codes == label) & np.isin(sides.codes, chosen))
        examples = np.sort(rng.choice(rows, min(_EXAMPLES, len(rows)), replace=False)).tolist()
        side = name_sides(counts.columns[chosen])
        cells.append(Cell(counts.index[label], side, len(rows), rare, tuple(examples)))
    filled = counts.loc[counts.any(axis=1), counts.any(axis=0)]
    return Profile(shortcut, filled, tuple(cells), moving)


def name_sides(sides: pd.Index) -> str:
    """A label's rare sides are told as one, since with many classes each has a row or none."""
    return str(sides[0]) if len(sides) == 1 else "unusual"


def _telling_cells(counts: pd.DataFrame) -> list[tuple[int, Ints, bool]]:
    """For a few labels: first the sides that each is seldom on, then the one that it favours."""
    rows, lift = counts.to_numpy(), _lift(counts).where(counts > 0).to_numpy()
    rare = lift < _RARE
    against = (rows * rare).sum(axis=1)
    # Labels with enough rare rows to show come first, and of those the ones with the fewest.
    order = np.lexsort((-rows.sum(axis=1), against, -np.minimum(against, _EXAMPLES)))
    seldom, favoured = [], []
    for label in order[rows[order].any(axis=1)][:_LABELS_SHOWN]:
        least, most = np.nanargmin(lift[label]), np.nanargmax(lift[label])
        if against[label]:
            seldom.append((label, np.flatnonzero(rare[label]), True))
        elif least != most:
            seldom.append((label, np.array([least]), False))
        favoured.append((label, np.array([most]), False))
    return seldom + favoured


def _lift(counts: pd.DataFrame) -> pd.DataFrame:
    """Each count over the count that independence would give."""
    return counts.div(counts.sum(axis=1), axis=0) / (counts.sum(axis=0) / counts.to_numpy().sum())
