"""The user's validation rows, as a second opinion on the candidate models."""

from functools import cache

import numpy as np

from comnivore.arrays import Floats
from comnivore.candidates.featurizer import Featurizer
from comnivore.data.training_set import TrainingSet
from comnivore.end_models.ridge import linear_scores
from comnivore.evaluation.groups import group_means, name_groups
from comnivore.methods.baselines.needs import given_attributes
from comnivore.methods.robust.choice import Choice, Goal
from comnivore.methods.robust.trials import Bench, Design, Trial


def rank_again(
    choice: Choice, bench: Bench, goal: Goal, featurizer: Featurizer, validation: TrainingSet
) -> Choice:
    """Add each trial's loss on the validation rows to its loss out of fold."""
    sets = featurizer.only(bench.names).transform(validation.inputs.rows)
    targets = goal.task.targets_for(validation.y)
    named = name_groups(
        validation.label, validation.y, validation.classes, given_attributes(validation)
    )
    groups = np.zeros(len(validation), np.intp) if named is None else named.codes

    @cache
    def features(design: Design) -> Floats:
        space, _ = bench.space(design)
        return space.lift(space.read(sets, np.arange(len(validation))))

    def loss(trial: Trial) -> float:
        scores = linear_scores(features(trial.design), trial.coefficients)
        errors = ((goal.predictor(trial.scores)(scores) - targets) ** 2).sum(axis=1)
        means = group_means(errors, groups)
        return float(means.mean() + means.max()) / 2

    return Choice.of((held_out + loss(trial), trial) for held_out, trial in choice.ranked)
