"""Methods side by side: the same features, the same test rows, several seeds."""

import time
import warnings
from collections.abc import Sequence
from typing import Any

import pandas as pd

from comnivore.baselines import needs
from comnivore.data.arguments import as_column, as_training_set
from comnivore.data.groups import name_groups
from comnivore.data.labels import Task
from comnivore.data.parts import as_rows, rows_like
from comnivore.data.training_set import TrainingSet
from comnivore.errors import InputError, NoEffectWarning
from comnivore.estimators.base import ComnivoreEstimator, named_inputs
from comnivore.estimators.classifier import ComnivoreClassifier
from comnivore.estimators.methods import METHODS, check_method
from comnivore.estimators.options import PAPER
from comnivore.estimators.predictor import as_attributes
from comnivore.estimators.regressor import ComnivoreRegressor
from comnivore.kinds.registry import KINDS
from comnivore.progress import track
from comnivore.settings import as_tuple

SCORES = ("worst_group", "average", "training_mix")
_COLUMNS = ("method", *(f"{s}{sd}" for s in SCORES for sd in ("", "_sd")), "seconds", "labels")


def compare(
    X: Any,
    y: Any,
    *,
    test: tuple[Any, ...],
    methods: str | Sequence[str] | None = None,
    seeds: int = 3,
    groups: Any = None,
    environments: Any = None,
    nuisance: Any = None,
    units: Any = None,
    sample_weight: Any = None,
    validation: tuple[Any, ...] | None = None,
    validation_groups: Any = None,
    task: Task | None = None,
    random_state: int = 0,
    **options: Any,
) -> pd.DataFrame:
    """Fit each method once a seed, and score it on `test`, which is (X, y) or (X, y, groups).

    `groups`, the training rows' groups, give the training mix. They reach a fit only if its
    method cannot run without groups and neither `environments` nor `nuisance` is given; the same
    goes for `validation_groups`. By default every method runs that has what it needs. `options`
    are the estimators', and the other arguments are those of their `fit`.

    The frame has a row a method: the mean and standard deviation over seeds of `worst_group`,
    `average` and `training_mix` (accuracy, or RMSE), the `seconds` of a fit apart from encoding,
    the `labels` that it used, and a `note` if it could not run.
    """
    if seeds < 1:
        raise InputError(f"The number of seeds must be at least 1, not {seeds}.")
    plain = {
        "environments": environments,
        "nuisance": nuisance,
        "units": units,
        "sample_weight": sample_weight,
        "validation": validation,
    }
    lent = _lend(plain, groups, validation_groups)
    X = as_rows(X, KINDS, named := named_inputs(options))
    training, with_groups = (
        as_training_set(X, y, task=task, folder=named.folder, **known) for known in (plain, lent)
    )
    if not isinstance(test, tuple | list) or len(test) not in (2, 3):
        raise InputError("The test data must be (X, y), or (X, y, groups).")
    test = rows_like(test[0], X.layout, named.folder), *test[1:]
    as_column(test[1], "test label", len(test[0]))
    kind = ComnivoreClassifier if training.classes else ComnivoreRegressor
    mix = _training_mix(training, as_attributes(groups, len(y)))

    chosen = as_tuple(methods)
    refusals = {method: _refusal(method, with_groups, bool(chosen)) for method in chosen or METHODS}
    rows = []
    for method, refusal in refusals.items():
        if refusal:
            rows.append({"method": method, "labels": "", "note": refusal})
            continue
        known, seen = (lent, with_groups) if needs.needs_groups(method) else (plain, training)
        estimators = [kind(method, random_state=random_state + k, **options) for k in range(seeds)]
        with warnings.catch_warnings():
            # It is expected that some of the methods have no use for an option.
            if len(refusals) > 1:
                warnings.filterwarnings("ignore", ".*with the method", NoEffectWarning)
            runs = [_run(one, X, y, known, test, mix) for one in track(estimators, method, seeds)]
        labels = _labels_used(method, seen, as_tuple(options.get("avoid")))
        rows.append({"method": method, **_pool(runs), "labels": labels, "note": ""})
    table = pd.DataFrame(rows, columns=[*_COLUMNS, "note"])
    table.attrs = {"metric": "accuracy" if training.classes else "rmse", "seeds": seeds}
    return table


def _lend(known: dict[str, Any], groups: Any, validation_groups: Any) -> dict[str, Any]:
    """The arguments of `fit` for a method that needs groups."""
    if known["environments"] is not None or known["nuisance"] is not None:
        return known
    validation = known["validation"]
    if validation is not None and validation_groups is not None:
        validation = (*validation[:2], None, validation_groups)
    return known | {"nuisance": groups, "validation": validation}


def _training_mix(training: TrainingSet, attributes: pd.DataFrame) -> pd.Series:
    """The size of each group, or else of each class, by name."""
    attributes = attributes.iloc[training.source_rows]
    groups = name_groups(training.label, training.y, training.classes, attributes)
    if groups is None:
        groups = [training.classes[k] for k in training.y] if training.classes else []
    return pd.Series(groups, dtype=object).value_counts()


def _refusal(method: str, training: TrainingSet, asked_for: bool) -> str:
    check_method(method)
    try:
        needs.check_needs(method, training)
    except InputError as error:
        if asked_for:
            raise
        return str(error)
    return ""


def _run(
    estimator: ComnivoreEstimator,
    X: Any,
    y: Any,
    known: dict[str, Any],
    test: tuple[Any, ...],
    mix: pd.Series,
) -> dict[str, float]:
    started = time.perf_counter()
    timings = estimator.fit(X, y, **known).summary_.timings
    # Only the first fit pays for encoding; the others read the cache.
    seconds = time.perf_counter() - started - timings.get("encoding", 0.0)
    scores = estimator.evaluate(*test)
    return {
        "worst_group": scores.worst_group.value,
        "average": scores.overall.value,
        "training_mix": scores.under_mix(mix),
        "seconds": seconds,
    }


def _pool(runs: list[dict[str, float]]) -> dict[str, float]:
    frame = pd.DataFrame(runs)
    return {**frame.mean(), **frame[list(SCORES)].std().add_suffix("_sd")}


def _labels_used(method: str, training: TrainingSet, avoid: Sequence[str]) -> str:
    """Such as "training: label, place; validation: label"."""
    parts = {"training": training, "validation": training.validation}
    if method in needs.NEED_VALIDATION_GROUPS:
        del parts["training"]
    used = {
        name: [training.label, *([] if method in ("erm", "xrm") else rows.attributes)]
        for name, rows in parts.items()
        if rows is not None and (name == "training" or method not in PAPER)
    }
    if avoid and method == "auto":
        used["words"] = list(avoid)
    return "; ".join(f"{name}: {', '.join(labels)}" for name, labels in used.items())
