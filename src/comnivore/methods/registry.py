"""The methods by name. Each is imported when it is used, since some are slow to import."""

from comnivore.candidates.workers import use_cluster
from comnivore.data.training_set import TrainingSet
from comnivore.errors import InputError
from comnivore.methods.baselines.hidden_layer import IRM
from comnivore.methods.findings import Findings
from comnivore.methods.model import Model
from comnivore.methods.settings import Settings

_PAPER = ("comnivore-g", "comnivore-v")
_BASELINES = ("irm", "rex", "groupdro", "dfr", "xrm")
METHODS = ("auto", *_PAPER, "erm", *_BASELINES)


def check_method(name: str) -> None:
    if name not in METHODS:
        raise InputError(f"There is no method called {name!r}. Choose from {', '.join(METHODS)}.")


def fit_method(training: TrainingSet, settings: Settings) -> tuple[Model, Findings]:
    """Train by the method that `settings` name."""
    check_method(settings.method)
    if IRM in settings.views and settings.method not in _PAPER:
        # The other methods choose and estimate out of fold, and the layer has seen every label.
        raise InputError(f"The view {IRM!r} is only for the methods {' and '.join(_PAPER)}.")
    if settings.method in _PAPER:
        from comnivore.methods.paper import fit_paper as fit
    elif settings.method in _BASELINES:
        from comnivore.methods.baselines.fit import fit_baseline as fit
    elif training.inputs.kind == "table":
        from comnivore.methods.tables.fit import fit_table as fit
    elif training.inputs.kind == "texts":
        from comnivore.methods.texts import fit_texts as fit
    elif training.inputs.kind == "images":
        from comnivore.methods.images import fit_images as fit
    else:
        from comnivore.methods.embeddings import fit_embeddings as fit
    with use_cluster(settings.cluster):
        return fit(training, settings)
