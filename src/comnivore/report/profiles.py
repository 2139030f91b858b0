"""How one shortcut goes with the label: counts, and a few rows that show it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from comnivore.arrays import Ints
from comnivore.data.training_set import TrainingSet
from comnivore.methods.findings import Shortcut
from comnivore.report.relation import bands, relation

# A cell is rare below this share of the rows that it would have with no shortcut.
_RARE = 0.5
_RARE_CELLS, _COMMON_CELLS = 4, 2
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
    """The rarest cells that have rows, then the commonest."""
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

    @property
    def acted_on(self) -> bool:
        """Whether the model was trained not to rely on it."""
        return self.shortcut.outcome in ("treated", "unconfirmed")


def profile(shortcut: Shortcut, training: TrainingSet, seed: int) -> Profile:
    """Count label by side, and sample examples."""
    is_column = training.inputs.kind == "table" and shortcut.name in training.inputs.rows
    moving = relation(training, shortcut.name) if is_column else pd.DataFrame()
    if shortcut.levels is None:
        return Profile(shortcut, pd.DataFrame(), (), moving)
    sides = shortcut.levels
    labels = (
        pd.Categorical.from_codes(training.y, training.classes)
        if training.classes
        else bands(pd.Series(training.y), _LABEL_BANDS)
    )
    shape = len(labels.categories), len(sides.categories)
    cell_of_row = labels.codes.astype(int) * shape[1] + sides.codes
    cell_of_row[(sides.codes < 0) | (labels.codes < 0)] = -1
    counts = pd.DataFrame(
        np.bincount(cell_of_row[cell_of_row >= 0], minlength=shape[0] * shape[1]).reshape(shape),
        index=labels.categories.astype(str),
        columns=sides.categories.astype(str),
    )
    cells = _telling_cells(counts, cell_of_row, np.random.default_rng(seed))
    return Profile(shortcut, counts.loc[counts.any(axis=1), counts.any(axis=0)], cells, moving)


def _telling_cells(
    counts: pd.DataFrame, cell_of_row: Ints, rng: np.random.Generator
) -> tuple[Cell, ...]:
    lift = _lift(counts).to_numpy().ravel()
    filled = np.flatnonzero(lift > 0)
    order = filled[np.argsort(lift[filled], kind="stable")]
    cells = []
    for cell in [*order[:_RARE_CELLS], *order[_RARE_CELLS:][-_COMMON_CELLS:]]:
        rows = np.flatnonzero(cell_of_row == cell)
        examples = np.sort(rng.choice(rows, min(_EXAMPLES, len(rows)), replace=False)).tolist()
        label, side = divmod(cell, counts.shape[1])
        rare = bool(lift[cell] < _RARE)
        cells.append(Cell(counts.index[label], counts.columns[side], len(rows), rare, (*examples,)))
    return tuple(cells)


def _lift(counts: pd.DataFrame) -> pd.DataFrame:
    """Each count over the count that independence would give."""
    return counts.div(counts.sum(axis=1), axis=0) / (counts.sum(axis=0) / counts.to_numpy().sum())
