"""What was fitted on what, in words that someone could repeat it from."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

import comnivore
from comnivore.data.training_set import TrainingSet
from comnivore.pages.figures import listed
from comnivore.settings import Settings

_ALWAYS_SHOWN = ("method", "seed")


def describe_data(training: TrainingSet) -> dict[str, str]:
    """Counts of rows, classes and the like, leaving out what the user did not give."""
    parts, environments = training.rows.layout, training.environments
    inputs = [p.kind.noun + f" ({p.name})" * (p.name != p.kind.name) for p in parts]
    record = {"input": ", ".join(inputs), "rows": f"{len(training):,}", "label": training.label}
    if width := sum(part.width for part in parts):
        record["columns"] = f"{width:,}"
    if training.classes:
        record["classes"] = f"{len(training.classes):,}"
    if environments is not None:
        record["environments"] = f"{environments.nunique():,}, by {environments.name}"
    if len(training.nuisances.columns):
        record["nuisances given"] = ", ".join(map(str, training.nuisances.columns))
    if (units := len(np.unique(training.units))) < len(training):
        record["units"] = f"{units:,}"
    if training.row_weights is not None:
        record["row weights"] = "given; the scores here count each row once"
    if training.class_weights is not None:
        factors = zip(training.classes, training.class_weights, strict=True)
        record["class weights"] = listed([f"{name}: {factor:.3g}" for name, factor in factors])
    if training.validation is not None:
        record["validation rows"] = f"{len(training.validation):,}"
    return record


def describe_settings(settings: Settings) -> dict[str, str]:
    """The method, the seed, the version, and every setting that is not the default."""
    record = {
        field.name.replace("_", " "): _spell(value)
        for field in fields(settings)
        if (value := getattr(settings, field.name)) != field.default or field.name in _ALWAYS_SHOWN
    }
    if settings.cluster is not None:
        record["cluster"] = "yes"  # Its address is nothing to pass on.
    return record | {"version": comnivore.__version__}


def _spell(value: Any) -> str:
    if isinstance(value, tuple | list):
        return ", ".join(map(_spell, value))
    if isinstance(value, str | int | Path):
        return str(value)
    return str(getattr(value, "__name__", type(value).__name__))
