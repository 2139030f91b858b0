"""A baseline from start to finish: features, tuning, and the final fit."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from comnivore.baselines import dfr, groupdro, invariance
from comnivore.baselines.hidden_layer import IRM, HiddenLayer
from comnivore.baselines.preparation import Preparation
from comnivore.baselines.tuning import Setting, TrainSettings, Tuned, choose
from comnivore.baselines.xrm import train_twins
from comnivore.data.groups import name_groups
from comnivore.data.training_set import TrainingSet
from comnivore.end_models.mlp import MLP
from comnivore.end_models.model import Model
from comnivore.features.candidate_sets import CandidateSet, Features, encode, side_by_side
from comnivore.progress import stage
from comnivore.training.findings import Findings

_TRAINERS: dict[str, tuple[TrainSettings, list[Setting]]] = {
    "irm": (partial(invariance.train_invariant, invariance.irm_gradient), invariance.SETTINGS),
    "rex": (partial(invariance.train_invariant, invariance.rex_gradient), invariance.SETTINGS),
    "groupdro": (groupdro.train_groupdro, groupdro.SETTINGS),
    "xrm": (groupdro.train_groupdro, groupdro.SETTINGS),
}


def irm_layer(training: TrainingSet, sets: Sequence[CandidateSet], seed: int) -> CandidateSet:
    """The hidden layer of the network that IRM trains on these candidate sets."""
    ((_, network),) = fit_baseline(training, sets, "irm", seed)[0].end_models
    assert isinstance(network, MLP)
    return CandidateSet(IRM, (), HiddenLayer(network), sources=tuple(sets))


def fit_baseline(
    training: TrainingSet, sets: Sequence[CandidateSet], method: str, seed: int
) -> tuple[Model, Findings]:
    """Fit "irm", "rex", "groupdro", "dfr" or "xrm"."""
    features, widths = _features(sets, training)
    preparation = Preparation.fit(features, training, for_network=method in ("irm", "rex"))
    rows, validation = preparation.rows(features, training), None
    if training.validation is not None:
        validation_features, _ = _features(sets, training.validation)
        validation = preparation.rows(validation_features, training.validation)
    attributes = training.attributes

    with stage("end model"):
        if method == "dfr" and validation is not None:
            choice = choose(dfr.train_dfr, dfr.SETTINGS, validation, None, seed)
            (trained,) = dfr.train_dfr(validation, [choice.setting], seed, dfr.SUBSETS)
            findings = _findings(choice, preparation, "held-out rows of the validation set")
            return Model.of(sets, preparation.restore(trained.end_model)), findings
        if method == "xrm":
            twins = train_twins(rows, widths, seed)
            rows, validation = twins.split(rows), validation and twins.split(validation)
            attributes = pd.DataFrame({"twins": np.where(rows.environments, "wrong", "right")})
        train, grid = _TRAINERS[method]
        choice = choose(train, grid, rows, validation, seed)

    findings = replace(
        _findings(choice, preparation, "the validation set" if validation else "held-out rows"),
        held_out=None if validation else preparation.restore_target(choice.predicted),
        groups=name_groups(training.label, training.y, training.classes, attributes),
        groups_given=method != "xrm",
        weights=(len(training) * choice.trained.shares / rows.group_sizes)[rows.groups],
    )
    return Model.of(sets, preparation.restore(choice.trained.end_model)), findings


def _features(sets: Sequence[CandidateSet], training: TrainingSet) -> tuple[Features, list[int]]:
    """The candidate sets side by side, and the width of each."""
    with stage("encoding"):
        features = encode(training.rows, sets)
    return side_by_side(features), [block.shape[1] for block in features.values()]


def _findings(choice: Tuned, preparation: Preparation, scored_on: str) -> Findings:
    tried = choice.tried.copy()
    tried[["overall", "worst_group"]] *= preparation.target_scale
    return Findings(tried=tried, why_chosen=f"It did best on the worst group of {scored_on}.")
