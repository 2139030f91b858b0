"""Which of a table's columns a model may use."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from comnivore.arrays import Ints
from comnivore.candidates.table import TableFeatures, fit_table_features
from comnivore.data.columns import require_columns
from comnivore.data.training_set import TrainingSet
from comnivore.data.wording import quoted
from comnivore.errors import InputError
from comnivore.methods.tables.balance import levels_of
from comnivore.voters.invariance.mechanism import Movement, find_movements
from comnivore.voters.invariance.offsets import markers
from comnivore.voters.invariance.sample import Sample, draw_sample
from comnivore.voters.invariance.ties import find_ties


@dataclass(frozen=True)
class Suspect:
    """A column whose relation to the label moves."""

    movement: Movement
    across: str
    """The environment or nuisance with which it moves."""
    strength: float
    """Its correlation with the label."""

    def __str__(self) -> str:
        size, across = self.movement.size, repr(self.across)
        if self.movement.kind == "marker":
            return f"It goes with the label only by standing in for {across}."
        if self.movement.kind == "offset":
            return (
                f"For the same label, its level changes by {size:.1f} standard deviations "
                f"from one {across} to another."
            )
        return f"How it predicts the label changes by {size:.0%} from one {across} to another."


@dataclass(frozen=True)
class Selection:
    """`features` has every column but those that identify the rows."""

    features: TableFeatures
    nuisances: pd.DataFrame
    """The levels of each nuisance, and of each column to avoid."""
    suspects: dict[str, Suspect]
    steady: frozenset[str]
    """The columns that go with the label in the same way in every environment."""
    dropped: frozenset[str]
    """The suspects that nothing overruled, and any column that is a nuisance itself."""
    kept: frozenset[str]
    """The columns that the user asked to keep."""


def select_columns(
    training: TrainingSet, keep: Sequence[str] = (), avoid: Sequence[str] = (), seed: int = 0
) -> Selection:
    """Drop the columns that move between environments, and those that stand in for a nuisance."""
    frame = training.inputs.rows
    keep, avoid = (require_columns(frame.columns, names) for names in (keep, avoid))
    nuisances = pd.DataFrame(
        {
            name: levels_of(values)
            for name, values in (*training.nuisances.items(), *frame[avoid].items())
        }
    )
    features = fit_table_features(frame, keep)
    barred = set(nuisances) & set(features.names)
    if both := barred.intersection(keep):
        raise InputError(f"{quoted(both)} cannot be both kept and avoided.")
    if len(barred) == len(features.names):
        raise InputError(f"With {quoted(barred)} avoided, no column is left to learn from.")
    suspects, steady = _examine(features.without(barred), training, nuisances, seed)
    dropped = barred | suspects.keys() - set(keep)
    if len(dropped) == len(features.names):
        dropped = barred
    return Selection(
        features, nuisances, suspects, frozenset(steady), frozenset(dropped), frozenset(keep)
    )


def _examine(
    features: TableFeatures, training: TrainingSet, nuisances: pd.DataFrame, seed: int
) -> tuple[dict[str, Suspect], set[str]]:
    def sample(levels: pd.Series) -> Sample:
        rows, classes = training.inputs.rows, len(training.classes)
        return draw_sample(features, rows, training.y, classes, codes(levels), training.units, seed)

    names, suspects, steady = features.names, {}, set()
    for name, levels in nuisances.items():
        rows = sample(levels)
        for column, size in markers(rows, find_ties(rows)).items():
            suspects[names[column]] = Suspect(Movement("marker", size), name, size)
    if (environments := training.environments) is not None:
        rows = sample(environments)
        ties = find_ties(rows)
        strengths = {tie.column: float(np.sqrt(tie.strength)) for tie in ties}
        for column, movement in find_movements(rows, ties).items():
            strength = strengths.get(column, movement.size)
            suspects.setdefault(names[column], Suspect(movement, environments.name, strength))
        steady = {names[column] for column in strengths} - suspects.keys()
    return suspects, steady


def codes(levels: pd.Series) -> Ints:
    """The codes of a categorical series, in a type wide enough to compute with."""
    return np.asarray(levels.cat.codes, dtype=np.intp)
