"""What the held-out figure does not say: whether it beats guessing, and if it would travel."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from comnivore.arrays import Floats, Ints
from comnivore.data.folds import FOLDS, assign_folds
from comnivore.data.training_set import TrainingSet
from comnivore.end_models.task import Task
from comnivore.evaluation.ranking import overall_and_worst
from comnivore.evaluation.scores import Metric
from comnivore.pages.figures import figure
from comnivore.shortcuts.given import names_a_source
from comnivore.training.trainer import Selection

# More than the usual two, since the model was the best of several on these same rows.
_STANDARD_ERRORS = 3.0
_MOST_COLUMNS = 2


def beats_guessing(task: Task, held_out: Floats) -> bool:
    """Whether the predictions go with the labels beyond chance, however rare a class is."""
    predicted = held_out if task.numbers is None else task.targets_for(held_out)
    truth, predicted = (each - each.mean(axis=0) for each in (task.targets, predicted))
    by_unit = np.bincount(task.units, (truth * predicted).sum(axis=1))
    return bool(by_unit.sum() > _STANDARD_ERRORS * np.sqrt(by_unit @ by_unit))


def notes_on_holding_out(training: TrainingSet, chosen: Selection) -> Iterator[str]:
    """How the best ridge regression scores when whole sources, or stretches of time, are new."""
    trials = chosen.trials
    goal, best = chosen.goal.take(trials.rows), chosen.ridges.best
    metric: Metric = "accuracy" if goal.task.numbers is None else "rmse"

    def scores(folds: Ints) -> Floats:
        task = replace(goal.task, folds=folds)
        return trials.run(best.design, task, [best.ridge], goal.remedy)[0].scores

    ways = list(_ways_to_hold_out(training, trials.rows))[:_MOST_COLUMNS]
    if not ways:
        return
    usual = scores(goal.task.folds)
    predict, everyone = goal.predictor(usual), np.zeros(len(usual), np.intp)
    for how, folds in ways:
        apart, mixed = (
            figure(overall_and_worst(goal.task.labels, predict(each), everyone)[0], metric)
            for each in (scores(folds), usual)
        )
        measure = "an accuracy" if metric == "accuracy" else "an error"
        yield (
            f"With {how} held out whole, a ridge regression has {measure} of {apart}. "
            f"With rows held out at random, as in the estimate, it has {mixed}."
        )


def _ways_to_hold_out(training: TrainingSet, rows: Ints) -> Iterator[tuple[str, Ints]]:
    columns = training.rows.every_column()
    if (environments := training.environments) is not None:
        columns = {environments.name: environments, **columns}
    for name, column in columns.items():
        is_source = column is environments or (names_a_source(name) and column.dtype.kind in "iuO")
        values = column.iloc[rows] if is_source or column.dtype.kind == "M" else column.iloc[:0]
        if values.dtype.kind == "M" and values.nunique() >= FOLDS:
            times = values.rank(method="min", na_option="top").to_numpy() - 1
            folds = pd.factorize(times * FOLDS // len(times), sort=True)[0]
            yield from [(f"each stretch of {name!r}", folds)] * bool(folds.max())
        elif is_source and (codes := pd.factorize(values.astype(str))[0]).max() > 0:
            yield f"each {name!r}", assign_folds(np.zeros(len(codes), np.intp), codes, seed=0)
