"""A table's model, by the default method or by ordinary training."""

from dataclasses import replace

import numpy as np
import pandas as pd

from comnivore.candidates.table import fit_table_features
from comnivore.data.training_set import TrainingSet
from comnivore.data.wording import quoted
from comnivore.errors import InputError
from comnivore.methods.findings import Findings
from comnivore.methods.model import Model
from comnivore.methods.settings import Settings
from comnivore.methods.tables import explanation
from comnivore.methods.tables.balance import balancing_weights, label_levels, levels_of
from comnivore.methods.tables.graph import discover_table
from comnivore.methods.tables.selection import Selection, codes, select_columns
from comnivore.methods.tables.task import Task
from comnivore.methods.tables.tuning import tune_end_models
from comnivore.progress import stage

_NOTHING_TO_COMPARE = (
    "With no environments or nuisance, a column that would mislead elsewhere looks like any "
    "other, so none was dropped. Name the site, batch or period of each row to test them."
)


def fit_table(training: TrainingSet, settings: Settings) -> tuple[Model, Findings]:
    """Drop the columns that move, balance the nuisances, and tune an end model on the rest."""
    if settings.encoders or settings.views:
        raise InputError("Encoders and views are for images and texts, and this data is a table.")
    if settings.method == "erm":
        return _fit_ordinary(training, settings)
    training = _with_own_nuisances(training, settings)
    with stage("selection"):
        selection = select_columns(training, settings.keep, settings.avoid, settings.seed)
    with stage("discovery"):
        discovery = discover_table(training, selection, settings)
    with stage("end model"):
        scorer = explanation.Scorer(training, explanation.groups_of(training, selection.nuisances))
        plain = _task(training, scorer.groups, settings.seed)
        ours = ordinary = tune_end_models(selection.features, training, plain)
        task = _balanced(plain, training, selection.nuisances)
        if selection.dropped or selection.filled or task is not plain:
            features = selection.features.without(selection.dropped)
            ours = tune_end_models(features, training, task, selection.filled)
        model = ours[0].fit()
    cost = scorer.change(ordinary[0].held_out, ours[0].held_out)
    candidates = {f"all columns, {each.name}": each for each in ordinary}
    if ours is not ordinary:
        candidates |= {f"{_treatment(selection)}, {each.name}": each for each in ours}
    notes = explanation.column_notes(training, selection.features)
    if selection.filled:
        notes.append(
            f"A missing cell in {quoted(selection.filled)} counts as the column's mean, since "
            "the reason for such gaps may differ in another environment."
        )
    if scorer.groups is None:
        notes.append(_NOTHING_TO_COMPARE)
    return model, Findings(
        shortcuts=explanation.shortcuts(training, selection),
        held_out=ours[0].held_out,
        ordinary_held_out=ordinary[0].held_out,
        groups=scorer.groups,
        groups_given=scorer.groups is not None,
        weights=task.weights,
        tried=explanation.tried(scorer, candidates, ours[0]),
        why_chosen=_why_columns(training, selection, cost) + _why_model(training, ours[0].name),
        featurizer=selection.features,
        discovery=discovery,
        notes=tuple(notes),
    )


def _fit_ordinary(training: TrainingSet, settings: Settings) -> tuple[Model, Findings]:
    with stage("end model"):
        features = fit_table_features(training.inputs.rows, settings.keep)
        groups = explanation.groups_of(training, training.nuisances.apply(levels_of))
        candidates = tune_end_models(features, training, _task(training, groups, settings.seed))
        model = candidates[0].fit()
    named = {f"all columns, {each.name}": each for each in candidates}
    return model, Findings(
        held_out=candidates[0].held_out,
        ordinary_held_out=candidates[0].held_out,
        groups=groups,
        groups_given=groups is not None,
        tried=explanation.tried(explanation.Scorer(training, groups), named, candidates[0]),
        why_chosen=_why_model(training, candidates[0].name),
        notes=tuple(explanation.column_notes(training, features)),
    )


def _with_own_nuisances(training: TrainingSet, settings: Settings) -> TrainingSet:
    """Each of the user's nuisance sources adds a column, or one for each entry of its vectors."""
    frames = [training.nuisances]
    for source in settings.nuisance_sources:
        name = getattr(source, "__name__", "nuisance")
        values = pd.DataFrame(np.asarray(source(training.inputs.rows.copy()))).infer_objects()
        if len(values) != len(training):
            raise InputError(f"{name} gave {len(values):,} values for {len(training):,} rows.")
        frames.append(values.rename(columns=lambda j: f"{name} {j + 1}" if j else name))  # noqa: B023
    return replace(training, nuisances=pd.concat(frames, axis=1))


def _task(training: TrainingSet, groups: pd.Categorical | None, seed: int) -> Task:
    return Task.of(training, seed, None if groups is None else groups.codes)


def _balanced(task: Task, training: TrainingSet, nuisances: pd.DataFrame) -> Task:
    if nuisances.empty:
        return task
    label, levels = codes(label_levels(training)), [codes(nuisances[name]) for name in nuisances]
    return replace(task, weights=balancing_weights(label, levels, even=task.classes > 0))


def _treatment(selection: Selection) -> str:
    steps = [f"without {quoted(sorted(selection.dropped), 3)}"] if selection.dropped else []
    steps += ["missing cells filled"] if selection.filled else []
    return "; ".join(steps + ([] if selection.nuisances.empty else ["balanced"]))


def _why_columns(training: TrainingSet, selection: Selection, cost: str) -> str:
    if selection.dropped:
        return (
            f"Dropped {quoted(sorted(selection.dropped))}: {cost}. Such a column cannot be "
            "trusted somewhere new, however well it scores here. "
        )
    if not selection.nuisances.empty:
        return f"Balanced the label by {quoted(selection.nuisances)}: {cost}. "
    if training.environments is not None and not selection.suspects:
        return "No column's relation to the label moves materially between environments. "
    return ""


def _why_model(training: TrainingSet, name: str) -> str:
    rows = "held-out" if training.validation is None else "the validation"
    loss = "log loss" if training.classes else "squared error"
    return f"Of the end models, the {name} had the least {loss} on {rows} rows."
