"""Which of a table's columns a model may use."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from comnivore.arrays import Ints
from comnivore.candidates.table import TableFeatures, fit_table_features
from comnivore.data.columns import require_columns
from comnivore.data.training_set import TrainingSet
from comnivore.data.wording import quoted
from comnivore.errors import InputError
from comnivore.methods.tables.balance import levels_of
from comnivore.methods.tables.task import Task
from comnivore.methods.tables.tuning import tune_end_models
from comnivore.voters.invariance.mechanism import Movement, find_movements
from comnivore.voters.invariance.offsets import markers
from comnivore.voters.invariance.recording import unsteady_gaps
from comnivore.voters.invariance.sample import Sample, draw_sample
from comnivore.voters.invariance.ties import Tie, find_ties

_LEAST_SKILL = 0.02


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
            return f"It only stands in for {across}."
        if self.movement.kind == "categories":
            return f"Each {across} has categories of its own, so a new one would match none."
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
    filled: tuple[str, ...]
    """The columns that stay, but in which the model must not see that a cell is missing."""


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
    evidence = _examine(features.without(barred), training, nuisances, seed)
    suspects, dropped = evidence.suspects, barred | evidence.suspects.keys() - set(keep)
    is_tied = evidence.tied - dropped
    if dropped != barred and not (is_tied or _predicts(features.without(dropped), training, seed)):
        dropped = barred
    return Selection(
        features,
        nuisances,
        suspects,
        steady=frozenset(evidence.compared - suspects.keys()),
        dropped=frozenset(dropped),
        kept=frozenset(keep),
        filled=tuple(name for name in evidence.gaps if name not in dropped and name not in keep),
    )


@dataclass
class _Evidence:
    """Columns by name."""

    suspects: dict[str, Suspect] = field(default_factory=dict)
    tied: set[str] = field(default_factory=set)
    """Those that go with the label inside environments, or inside a nuisance's levels."""
    compared: set[str] = field(default_factory=set)
    """Those whose tie was compared between environments."""
    gaps: list[str] = field(default_factory=list)


def _examine(
    features: TableFeatures, training: TrainingSet, nuisances: pd.DataFrame, seed: int
) -> _Evidence:
    names, found = features.names, _Evidence()

    def sample(levels: pd.Series) -> tuple[Sample, list[Tie]]:
        frame, classes = training.inputs.rows, len(training.classes)
        rows = draw_sample(
            features, frame, training.y, classes, codes(levels), training.units, seed
        )
        ties = find_ties(rows)
        found.tied |= {names[tie.column] for tie in ties}
        return rows, ties

    for name, levels in nuisances.items():
        for column, size in markers(*sample(levels)).items():
            found.suspects[names[column]] = Suspect(Movement("marker", size), name, size)
    if (environments := training.environments) is not None:
        rows, ties = sample(environments)
        strengths = {tie.column: float(np.sqrt(tie.strength)) for tie in ties}
        for column, movement in find_movements(rows, ties).items():
            strength = strengths.get(column, movement.size if movement.kind == "marker" else 0.0)
            found.suspects.setdefault(names[column], Suspect(movement, environments.name, strength))
        found.compared = {names[column] for column in strengths}
        found.gaps = [names[column] for column in unsteady_gaps(rows)]
    return found


def _predicts(features: TableFeatures, training: TrainingSet, seed: int) -> bool:
    """Whether columns that each say nothing alone beat guessing together."""
    if not features.columns:
        return False
    task = Task.of(training, seed)
    best = tune_end_models(features, replace(training, validation=None), task)[0]
    return best.loss < (1 - _LEAST_SKILL) * task.loss_of_guessing()


def codes(levels: pd.Series) -> Ints:
    """The codes of a categorical series, in a type wide enough to compute with."""
    return np.asarray(levels.cat.codes, dtype=np.intp)
