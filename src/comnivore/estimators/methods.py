"""The methods by name. Each is imported when it is used, since some are slow to import."""

import warnings
from dataclasses import replace

from comnivore.baselines.hidden_layer import IRM
from comnivore.data.training_set import TrainingSet
from comnivore.encoders.workers import use_cluster
from comnivore.end_models.model import Model
from comnivore.errors import InputError, NoEffectWarning
from comnivore.estimators.options import PAPER, without_effect
from comnivore.kinds.dispatch import candidate_sets
from comnivore.settings import Settings
from comnivore.training.findings import Findings

METHODS = ("auto", *PAPER, "erm", "irm", "rex", "groupdro", "dfr", "xrm")


def check_method(name: str) -> None:
    if name not in METHODS:
        raise InputError(f"There is no method called {name!r}. Choose from {', '.join(METHODS)}.")


def fit_method(training: TrainingSet, settings: Settings) -> tuple[Model, Findings]:
    """Train by the method that `settings` name, and say which options it has no use for."""
    check_method(settings.method)
    if IRM in settings.views and settings.method not in PAPER:
        # The other methods choose and estimate out of fold, and the layer has seen every label.
        raise InputError(f"The view {IRM!r} is only for the methods {' and '.join(PAPER)}.")
    others = replace(settings, views=tuple(view for view in settings.views if view != IRM))
    for note in (notes := without_effect(training, others)):
        warnings.warn(note, NoEffectWarning, stacklevel=4)
    with use_cluster(settings.cluster):
        model, findings = _fit(training, others, with_irm_layer=IRM in settings.views)
    return model, replace(findings, notes=(*notes, *findings.notes))


def _fit(training: TrainingSet, settings: Settings, with_irm_layer: bool) -> tuple[Model, Findings]:
    if settings.method in ("auto", "erm"):
        from comnivore.pipeline import fit

        return fit(training, settings)
    from comnivore.baselines.fit import fit_baseline, irm_layer
    from comnivore.baselines.needs import check_needs

    check_needs("irm" if with_irm_layer else settings.method, training)
    sets = candidate_sets(training.rows, settings, training)
    if settings.method not in PAPER:
        return fit_baseline(training, sets, settings.method, settings.seed)
    from comnivore.causal.paper import fit_paper

    sets += [irm_layer(training, sets, settings.seed)] if with_irm_layer else []
    model, discovery, notes = fit_paper(training, sets, settings)
    return model, Findings(sets=tuple(sets), discovery=discovery, notes=notes)
