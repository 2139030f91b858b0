"""The best end model for a goal: a ridge regression, boosted trees, or the mean of the two."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import TypeVar, cast

import numpy as np

from comnivore.arrays import Floats, Ints
from comnivore.data.groups import group_means
from comnivore.data.training_set import TrainingSet
from comnivore.end_models.boosting import can_grow_trees, tune_trees
from comnivore.end_models.calibration import calibrate, log_probabilities
from comnivore.end_models.model import Model
from comnivore.end_models.ridge import linear_scores
from comnivore.end_models.task import Task
from comnivore.end_models.trials import Design, RidgeTrials, Trial
from comnivore.evaluation.ranking import Ranking
from comnivore.features.candidate_sets import CandidateSet, Features, encode
from comnivore.features.columns import Columns
from comnivore.shortcuts.groups import training_weights
from comnivore.shortcuts.measurements import Measurements
from comnivore.training.goal import Goal
from comnivore.training.refit import refit
from comnivore.training.ridge_search import (
    AVERAGED,
    RidgeSettings,
    closest_settings,
    is_hedged,
    search_ridges,
    set_combinations,
)

T = TypeVar("T")


@dataclass(frozen=True)
class Trained:
    """An end model with its held-out prediction for each training row."""

    description: str
    held_out: Floats
    model: Callable[[], Model]
    """It is fitted on all rows only if it is wanted."""
    design: Design


@dataclass(frozen=True)
class Selection:
    """The models that were compared for a goal."""

    goal: Goal
    models: Ranking[Trained]
    """On all rows."""
    ridges: Ranking[Trial]
    """On a sample. The best few are among `models`, as one."""
    trials: RidgeTrials
    sample_goal: Goal

    @property
    def best(self) -> Trained:
        return self.models.best

    @property
    def sample_predictions(self) -> Floats:
        """Held out, by the model that won; a ridge stands for its best setting alone."""
        if len(self.models.ranked) > 1:
            return self.best.held_out[self.trials.rows]
        return self.sample_goal.predictions(self.ridges.best.scores)


class Trainer:
    """Fits models on one training set. What two goals share is computed once."""

    def __init__(
        self, training: TrainingSet, measured: Measurements, task: Task, seed: int
    ) -> None:
        self._training, self._measured, self._seed = training, measured, seed
        self._sets = {each.name: each for each in measured.sets}
        self._plain: dict[Hashable, object] = {}
        self.trials = RidgeTrials(
            measured.features, task, seed, measured.mixed_units, measured.no_distance
        )

    def train(
        self, goal: Goal, names: Sequence[str], environments: Ints | None = None
    ) -> Selection:
        """On some of these sets. With no shortcut, whole `environments` are held out."""
        sample = goal.take(self.trials.rows)
        if environments is not None and not goal.shortcuts:
            sample = Goal(sample.task.across(environments[self.trials.rows]))
        allowed = _free_of_shortcuts([self._sets[name] for name in names], goal, self._measured)
        options = set_combinations([self._sets[n] for n in allowed], self._measured, goal)
        search = partial(search_ridges, self.trials, sample, options)
        ridges = self._once(goal, (*options, sample.task.folds.tobytes()), search)
        ridges = self._with_validation(ridges, sample)
        # A few rare rows cannot tell close designs apart. With many rows, more fits cost too much.
        is_unsure = bool(goal.balanced) and len(sample.task) == len(goal.task)
        close = closest_settings(ridges, AVERAGED if is_unsure else 1)
        fits = [self._once(goal, each, partial(self._ridge, each, goal)) for each in close]
        ridge = _mean(goal, *fits) if fits[1:] else fits[0]
        models = [ridge]
        for name in allowed:
            exposed = any(name not in each.nuisance.absent_from for each in goal.unopposed)
            # Trees cannot be corrected, which is all there is against such a shortcut.
            if (
                isinstance(self._sets[name].encoder, Columns)
                and self._sets[name].encoder.names
                and can_grow_trees(goal.task)
                and not exposed
            ):
                trees = self._once(goal, name, partial(self._trees, name, goal))
                models += [_mean(goal, trees), _mean(goal, trees, *fits)]
        scored = [(self._loss(goal, each) if len(models) > 1 else 0, each) for each in models]
        return Selection(goal, Ranking.of(scored), ridges, self.trials, sample)

    def _once(self, goal: Goal, key: Hashable, compute: Callable[[], T]) -> T:
        """Where no shortcut was found, most of ordinary training's work serves again."""
        if goal.shortcuts:
            return compute()
        if key not in self._plain:
            self._plain[key] = compute()
        return cast(T, self._plain[key])

    def _ridge(self, settings: RidgeSettings, goal: Goal) -> Trained:
        design = settings.design
        end_model, held_out = refit(self._measured.features, self.trials, goal, settings)
        model = Model.of([self._sets[name] for name in design.sets], end_model)
        return Trained(design.describe(settings.ridges[0]), held_out, lambda: model, design)

    def _trees(self, name: str, goal: Goal) -> Trained:
        source, task = self._sets[name], goal.task
        own = replace(
            source, name=f"{name} for trees", encoder=replace(source.encoder, for_trees=True)
        )
        with_gaps = replace(own, encoder=own.encoder.with_gaps(own.encoder.names, seen=True))
        (cells,) = encode(self._training.rows, [with_gaps]).values()
        weights = training_weights(task, goal.balanced) if goal.balanced else goal.weights
        held_out, fit = tune_trees(cells, own.encoder, task, weights, self._seed)
        design = Design((name,), balanced=bool(goal.balanced))
        return Trained(
            f"{name}, boosted trees", held_out, cache(lambda: Model.of([own], fit())), design
        )

    def _loss(self, goal: Goal, trained: Trained) -> float:
        loss, validation = goal.loss(trained.held_out), self._training.validation
        if validation is None:
            return loss
        return loss + _validation_loss(
            goal.task, validation, trained.model().predict(validation.rows)
        )

    def _with_validation(self, ridges: Ranking[Trial], goal: Goal) -> Ranking[Trial]:
        """Add each trial's loss on the user's validation rows to its loss out of fold."""
        if (validation := self._training.validation) is None:
            return ridges

        @cache
        def features(design: Design) -> Floats:
            space, _ = self.trials.space(design)
            return space.lift(space.read(self._validation_features, np.arange(len(validation))))

        def loss(trial: Trial) -> float:
            scores = linear_scores(features(trial.design), trial.coefficients)
            return _validation_loss(goal.task, validation, goal.predictor(trial.scores)(scores))

        return Ranking.of((held_out + loss(trial), trial) for held_out, trial in ridges.ranked)

    @cached_property
    def _validation_features(self) -> dict[str, Features]:
        assert self._training.validation is not None
        return encode(self._training.validation.rows, self._measured.sets)


def _free_of_shortcuts(
    sets: Sequence[CandidateSet], goal: Goal, measured: Measurements
) -> list[str]:
    """A view is a must if it is exact, or if the shortcut was named or no row can test it."""
    views = {name for each in goal.shortcuts for name in each.nuisance.absent_from}
    sets = [each for each in sets if each.name in views or each.name not in measured.exact_remedies]
    musts = (s for s in goal.balanced if s.nuisance.named or s.nuisance.source == "phrase")
    for suspect in (*goal.unopposed, *musts):
        free = [each for each in sets if each.name in suspect.nuisance.absent_from]
        # With no class names to stand beside a mask, the whole image does. But that can be
        # corrected only if some rows have a background that looks like another class's.
        can_hedge = is_hedged(suspect) and suspect.has_rows_against
        if not can_hedge or any(each.sources for each in free):
            sets = free or sets
    return [each.name for each in sets]


def _mean(goal: Goal, *members: Trained) -> Trained:
    """The mean of the members' predictions, calibrated."""
    held_out, calibration = np.mean([each.held_out for each in members], axis=0), None
    if goal.task.numbers is None:
        calibration = calibrate(log_probabilities(held_out), goal.task.y, goal.weights)
        held_out = calibration.probabilities(log_probabilities(held_out))

    def model() -> Model:
        models = [each.model() for each in members]
        sets = tuple({each.name: each for model in models for each in model.sets}.values())
        return Model(sets, tuple(model.end_models[0] for model in models), calibration)

    names = tuple(dict.fromkeys(name for each in members for name in each.design.sets))
    balanced = any(each.design.balanced for each in members)
    design = Design(names, False, balanced, members[-1].design.corrected)
    description = "; averaged with ".join(each.description for each in members)
    return Trained(description, held_out, model, design)


def _validation_loss(task: Task, validation: TrainingSet, predictions: Floats) -> float:
    groups = validation.groups
    codes = np.zeros(len(validation), np.intp) if groups is None else groups.codes
    errors, weights = task.squared_errors(predictions, validation.y), validation.weights
    means = group_means(errors * weights, codes) / group_means(weights, codes)
    return float(means.mean() + means.max()) / 2
