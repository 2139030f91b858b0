"""What a table's fit did, in words and figures."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from comnivore.arrays import Floats
from comnivore.candidates.table import TableFeatures
from comnivore.data.training_set import TrainingSet
from comnivore.data.wording import quoted
from comnivore.evaluation.groups import cross_groups, group_means
from comnivore.methods.findings import Outcome, Shortcut
from comnivore.methods.tables.balance import association, label_levels
from comnivore.methods.tables.leaks import leaking_columns
from comnivore.methods.tables.selection import Selection, codes
from comnivore.methods.tables.tuning import Candidate

_FEWEST_COUNTER_EXAMPLES = 5


@dataclass(frozen=True)
class Scorer:
    """Accuracy, or RMSE for regression, of held-out predictions."""

    training: TrainingSet
    groups: pd.Categorical | None

    def overall(self, predicted: Floats) -> float:
        return self._worst(predicted, np.zeros(len(predicted), dtype=int))

    def worst_group(self, predicted: Floats) -> float:
        if self.groups is not None:
            return self._worst(predicted, self.groups.codes)
        return (
            self._worst(predicted, self.training.y)
            if self.training.classes
            else self.overall(predicted)
        )

    def change(self, before: Floats, after: Floats) -> str:
        """The cost of going from one model to another."""
        name, style = ("accuracy", ".1%") if self.training.classes else ("RMSE", ".4g")
        first, second = self.overall(before), self.overall(after)
        return f"held-out {name} on these rows goes from {first:{style}} to {second:{style}}"

    def _worst(self, predicted: Floats, groups: np.ndarray) -> float:
        if self.training.classes:
            return float(group_means(predicted.argmax(axis=1) == self.training.y, groups).min())
        return float(np.sqrt(group_means((predicted - self.training.y) ** 2, groups).max()))


def groups_of(training: TrainingSet, nuisances: pd.DataFrame) -> pd.Categorical | None:
    """Class by nuisance, or failing that by environment."""
    given = training.environments if nuisances.empty else nuisances
    if given is None:
        return None
    label = [label_levels(training)] if training.classes else []
    columns = pd.concat([*label, given], axis=1)
    return cross_groups(columns.loc[:, ~columns.columns.duplicated()])


def tried(scorer: Scorer, candidates: dict[str, Candidate], chosen: Candidate) -> pd.DataFrame:
    """A row for each candidate, under its description."""
    rows = [
        (name, scorer.overall(each.held_out), scorer.worst_group(each.held_out), each is chosen)
        for name, each in candidates.items()
    ]
    return pd.DataFrame(rows, columns=["candidate", "overall", "worst_group", "chosen"])


def shortcuts(training: TrainingSet, selection: Selection) -> tuple[Shortcut, ...]:
    """The nuisances and the columns that move; those acted on first, then the strongest."""
    found = [_nuisance(training, levels) for _, levels in selection.nuisances.items()]
    for name, suspect in selection.suspects.items():
        outcome: Outcome = "left alone"
        action = "It stays, since the columns that hold say nothing about the label"
        if name in selection.dropped:
            outcome, action = "treated", "It was dropped"
        elif name in selection.kept:
            outcome, action = "kept", "It stays, as you asked"
        reason = f"{suspect} {action}."
        strength = suspect.strength
        found.append(
            Shortcut(name=name, source="feature", outcome=outcome, strength=strength, reason=reason)
        )
    return tuple(sorted(found, key=lambda s: (s.outcome in ("kept", "left alone"), -s.strength)))


def column_notes(training: TrainingSet, features: TableFeatures) -> list[str]:
    """The columns that were set aside, and those that leak the label."""
    notes = []
    used = set(features.names)
    distinct = {n: values.nunique() for n, values in training.inputs.rows.items() if n not in used}
    if identifiers := [name for name, count in distinct.items() if count > 1]:
        notes.append(f"Not used, since they only number or name the rows: {quoted(identifiers)}.")
    if constants := [name for name, count in distinct.items() if count <= 1]:
        notes.append(f"Not used, since they never vary: {quoted(constants)}.")
    notes += [
        f"Column {name!r} alone predicts the label almost perfectly. If it is not known before "
        "the label is, it leaks the label: leave it out."
        for name in leaking_columns(features, training)
    ]
    return notes


def _nuisance(training: TrainingSet, levels: pd.Series) -> Shortcut:
    label = codes(label_levels(training))
    counts = pd.crosstab(label, codes(levels)).to_numpy()
    confirmed = counts.sum() - counts.max(axis=0).sum() >= _FEWEST_COUNTER_EXAMPLES
    reason = "Rows were weighted so that it says nothing about the label."
    if not confirmed:
        reason = (
            "It is not a feature, but almost no rows break its tie to the label, so columns "
            "that follow it cannot be told from those that follow the label."
        )
    return Shortcut(
        name=str(levels.name),
        source="column",
        outcome="treated" if confirmed else "unconfirmed",
        strength=association(label, codes(levels)),
        reason=reason,
        levels=levels.array,
    )
