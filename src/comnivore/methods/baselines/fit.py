"""A baseline from start to finish: features, tuning, and the final fit."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from comnivore.candidates.featurizer import Features, Featurizer, side_by_side
from comnivore.data.training_set import TrainingSet
from comnivore.end_models.mlp import MLP
from comnivore.evaluation.groups import name_groups
from comnivore.methods.baselines import dfr, groupdro, invariance
from comnivore.methods.baselines.hidden_layer import IRM, HiddenLayer
from comnivore.methods.baselines.needs import check_needs, given_attributes
from comnivore.methods.baselines.preparation import Preparation
from comnivore.methods.baselines.tuning import Choice, Setting, Trainer, choose
from comnivore.methods.baselines.xrm import train_twins
from comnivore.methods.candidate_sets import fit_featurizer
from comnivore.methods.findings import Findings
from comnivore.methods.model import Model
from comnivore.methods.settings import Settings
from comnivore.progress import stage

_TRAINERS: dict[str, tuple[Trainer, list[Setting]]] = {
    "irm": (partial(invariance.train_invariant, invariance.irm_gradient), invariance.SETTINGS),
    "rex": (partial(invariance.train_invariant, invariance.rex_gradient), invariance.SETTINGS),
    "groupdro": (groupdro.train_groupdro, groupdro.SETTINGS),
    "xrm": (groupdro.train_groupdro, groupdro.SETTINGS),
}


def fit_baseline(training: TrainingSet, settings: Settings) -> tuple[Model, Findings]:
    """Fit "irm", "rex", "groupdro", "dfr" or "xrm", whichever `settings.method` names."""
    check_needs(settings.method, training)
    featurizer = fit_featurizer(training.inputs, settings, training)
    model, findings = _fit(featurizer, training, settings.method, settings.seed)
    if settings.avoid or settings.nuisance_sources:
        note = f"{settings.method} cannot use words to avoid or nuisance sources, and ignored them."
        findings = replace(findings, notes=(note,))
    return model, findings


def add_irm_layer(featurizer: Featurizer, training: TrainingSet, seed: int) -> HiddenLayer:
    """Train IRM on the featurizer's candidate sets, and offer its hidden layer beside them."""
    check_needs("irm", training)
    network = _fit(featurizer, training, "irm", seed)[0].end_model
    assert isinstance(network, MLP)
    names = featurizer.transform(training.inputs.rows[:1])
    return HiddenLayer(featurizer, network, (*names, IRM))


def _fit(
    featurizer: Featurizer, training: TrainingSet, method: str, seed: int
) -> tuple[Model, Findings]:
    features, widths = _features(featurizer, training)
    preparation = Preparation.fit(features, training, for_network=method in ("irm", "rex"))
    rows, validation = preparation.rows(features, training), None
    if training.validation is not None:
        validation_features, _ = _features(featurizer, training.validation)
        validation = preparation.rows(validation_features, training.validation)
    attributes = given_attributes(training)

    with stage("end model"):
        if method == "dfr" and validation is not None:
            choice = choose(dfr.train_dfr, dfr.SETTINGS, validation, None, seed)
            (trained,) = dfr.train_dfr(validation, [choice.setting], seed, dfr.SUBSETS)
            findings = _findings(choice, preparation, "held-out rows of the validation set")
            return Model(featurizer, preparation.restore(trained.end_model)), findings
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
    return Model(featurizer, preparation.restore(choice.trained.end_model)), findings


def _features(featurizer: Featurizer, training: TrainingSet) -> tuple[Features, list[int]]:
    """The candidate sets side by side, and the width of each."""
    with stage("encoding"):
        sets = featurizer.transform(training.inputs.rows)
    return side_by_side(sets), [block.shape[1] for block in sets.values()]


def _findings(choice: Choice, preparation: Preparation, scored_on: str) -> Findings:
    tried = choice.tried.copy()
    tried[["overall", "worst_group"]] *= preparation.target_scale
    return Findings(tried=tried, why_chosen=f"It did best on the worst group of {scored_on}.")
