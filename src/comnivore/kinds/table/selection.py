"""Which of a table's columns a model may use, by the invariance tests."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from comnivore.arrays import Ints
from comnivore.data.bands import bands
from comnivore.data.columns import find_column
from comnivore.data.rows import Part, Rows
from comnivore.data.training_set import TrainingSet
from comnivore.data.wording import quoted
from comnivore.end_models.task import Task
from comnivore.errors import InputError
from comnivore.features.candidate_sets import CandidateSet
from comnivore.features.columns import Columns
from comnivore.kinds.table.kind import TableKind
from comnivore.settings import Settings
from comnivore.shortcuts.measurements import Measurements
from comnivore.shortcuts.nuisance import Outcome, Shortcut
from comnivore.training.goal import Goal
from comnivore.training.trainer import Trainer
from comnivore.voters.invariance.mechanism import MANY_ENVIRONMENTS, Movement, find_movements
from comnivore.voters.invariance.offsets import markers
from comnivore.voters.invariance.recording import unsteady_gaps
from comnivore.voters.invariance.sample import Sample, draw_sample
from comnivore.voters.invariance.ties import Tie, find_ties

_LEAST_SKILL = 0.02
_NUISANCE_BANDS = 5
_ACTIONS: dict[Outcome, str] = {
    "treated": "It was dropped.",
    "kept": "It stays, as you asked.",
    "left alone": "It stays, since the columns that hold say nothing about the label.",
}
_WATCH = "It stays, since it may well be a cause. Watch it in new data."


@dataclass
class ColumnSelection:
    """Columns by name."""

    moving: dict[str, tuple[str, float]] = field(default_factory=dict)
    """How each moves, in a sentence, and its correlation with the label."""
    watched: set[str] = field(default_factory=set)
    """Those of them that the evidence is too weak to drop."""
    tied: set[str] = field(default_factory=set)
    """Those that go with the label inside environments, or inside a nuisance's levels."""
    compared: set[str] = field(default_factory=set)
    """Those whose tie was compared between environments."""
    filled: list[str] = field(default_factory=list)
    """Those that stay, but in which the model must not see that a cell is missing."""
    dropped: set[str] = field(default_factory=set)
    """Those that move, unless something overruled that, and any that is a nuisance itself."""
    kept: set[str] = field(default_factory=set)

    def shortcuts(self) -> tuple[Shortcut, ...]:
        found = []
        for name, (how, strength) in self.moving.items():
            outcome: Outcome = "kept" if name in self.kept else "left alone"
            outcome = "treated" if name in self.dropped else outcome
            is_watched = name in self.watched - self.kept - self.dropped
            found.append(
                Shortcut(
                    name=name,
                    source="feature",
                    outcome=outcome,
                    strength=strength,
                    reason=f"{how} {_WATCH if is_watched else _ACTIONS[outcome]}",
                    concern="watch" if outcome == "left alone" else "",
                )
            )
        return tuple(found)


def select_columns(
    table: pd.DataFrame,
    columns: Columns,
    training: TrainingSet,
    settings: Settings,
    strict: bool = False,
) -> ColumnSelection:
    """Drop the label's effects that move between environments, and stand-ins for a nuisance.

    If `strict`, drop every column that moves, unless it is shown to hold its direction.
    """
    kept, barred = (
        set(filter(None, (find_column(columns.names, name) for name in names)))
        for names in (settings.keep, [*settings.avoid, *training.nuisances])
    )
    if both := barred & kept:
        raise InputError(f"{quoted(both)} cannot be both kept and avoided.")
    if len(barred) == len(columns.names):
        raise InputError(f"With {quoted(barred)} avoided, no column is left to learn from.")
    found = _examine(table, columns.without(barred), training, settings.seed, strict)
    dropped = barred | found.moving.keys() - found.watched - kept
    # Beside another part, there is something to learn from with every column gone.
    if dropped != barred and not found.tied - dropped and len(training.rows.parts) == 1:
        dropped = dropped if _predicts(table, columns.without(dropped), training) else barred
    filled = [name for name in found.filled if name not in dropped | kept]
    return replace(found, dropped=dropped, kept=kept, filled=filled)


def _examine(
    table: pd.DataFrame, columns: Columns, training: TrainingSet, seed: int, strict: bool
) -> ColumnSelection:
    names, found = columns.names, ColumnSelection()

    def sample(levels: Ints) -> tuple[Sample, list[Tie]]:
        classes, units = len(training.classes), training.units
        rows = draw_sample(columns, table, training.y, classes, levels.astype(np.intp), units, seed)
        ties = find_ties(rows)
        found.tied |= {names[tie.column] for tie in ties}
        return rows, ties

    for name, values in training.nuisances.items():
        levels = bands(values, _NUISANCE_BANDS) if values.dtype == float else values.array
        for column, size in markers(*sample(levels.codes)).items():
            found.moving[names[column]] = _in_words(Movement("marker", size), name), size
    if (environments := training.environments) is not None:
        rows, ties = sample(environments.array.codes)
        strengths = {tie.column: float(np.sqrt(tie.strength)) for tie in ties}
        for column, movement in find_movements(rows, ties).items():
            strength = strengths.get(column, movement.size if movement.kind == "marker" else 0.0)
            if names[column] not in found.moving and not _goes(movement, environments, strict):
                found.watched.add(names[column])
            found.moving.setdefault(
                names[column], (_in_words(movement, environments.name), strength)
            )
        found.compared = {names[column] for column in strengths}
        found.filled = [names[column] for column in unsteady_gaps(rows)]
    return found


def _goes(movement: Movement, environments: pd.Series, strict: bool) -> bool:
    """In real tables nearly every relation moves, and dropping a cause costs dearly."""
    if movement.kind == "marker":
        return strict or environments.nunique() < MANY_ENVIRONMENTS
    is_plain = movement.is_effect or movement.kind == "categories"
    return is_plain or (strict and not movement.holds_direction)


def _in_words(movement: Movement, across: str) -> str:
    size, apart = movement.size, f"from one {across!r} to another"
    return {
        "marker": f"It only stands in for {across!r}.",
        "categories": f"Each {across!r} has categories of its own, so a new one would match none.",
        "offset": f"For one label, its level changes by {size:.1f} standard deviations {apart}.",
        "slope": f"How it predicts the label changes by {size:.0%} {apart}.",
    }[movement.kind]


def _predicts(table: pd.DataFrame, columns: Columns, training: TrainingSet) -> bool:
    """Whether columns that each say nothing alone beat guessing together."""
    if not columns.names:
        return False
    rest = CandidateSet("rest", ("rest",), columns)
    training = replace(training, rows=Rows((Part("rest", TableKind(), table),)), validation=None)
    measured = Measurements(
        sets=(rest,), features={"rest": columns.encode(table)}, ordinary=("rest",)
    )
    goal = Goal(task := Task.of(training, 0))
    held_out = Trainer(training, measured, task, 0).train(goal, measured.ordinary).best.held_out
    return bool(goal.loss(held_out) < (1 - _LEAST_SKILL) * task.targets.var(axis=0).sum())
