"""One way to choose among a baseline's settings: by the worst group on held-out rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import TypeAlias

import numpy as np
import pandas as pd

from comnivore.arrays import Floats
from comnivore.baselines.rows import ScaledRows
from comnivore.data.folds import assign_folds
from comnivore.data.groups import group_means
from comnivore.end_models.linear import LinearModel
from comnivore.end_models.mlp import MLP
from comnivore.evaluation.ranking import Ranking, overall_and_worst, row_errors, tried_table
from comnivore.progress import track

Setting: TypeAlias = Mapping[str, float]


@dataclass(frozen=True)
class Fitted:
    """A model on scaled features, and each group's share of its final loss."""

    end_model: LinearModel | MLP
    shares: Floats


TrainSettings: TypeAlias = Callable[[ScaledRows, Sequence[Setting], int], list[Fitted]]
"""From rows, settings and a seed to a model for each setting."""


@dataclass(frozen=True)
class Tuned:
    """The best setting, and the evidence for it."""

    setting: Setting
    trained: Fitted
    """On all the training rows."""
    tried: pd.DataFrame
    predicted: Floats
    """The best setting's predictions for the rows that it was scored on."""


def grid(**values: Sequence[float]) -> list[Setting]:
    """Every combination. Ties go to the first, so list the most cautious values first."""
    return [dict(zip(values, chosen, strict=True)) for chosen in product(*values.values())]


def column(settings: Sequence[Setting], name: str) -> Floats:
    """One value for each setting."""
    return np.array([setting[name] for setting in settings], dtype=np.float32)


def choose(
    train: TrainSettings,
    settings: Sequence[Setting],
    rows: ScaledRows,
    validation: ScaledRows | None,
    seed: int,
) -> Tuned:
    """Score every setting on the validation rows, or else out of fold."""
    models = []
    if validation is None:
        scored, predicted = rows, _out_of_fold(train, settings, rows, seed)
    else:
        models = train(rows, settings, seed)
        scored, predicted = validation, _predict(models, validation)
    by_group = [group_means(row_errors(scored.y, each), scored.groups) for each in predicted]
    best = Ranking.of(((errors.max(), errors.mean()), i) for i, errors in enumerate(by_group)).best
    tried = tried_table(
        (_in_words(setting), *overall_and_worst(scored.y, predicted[i], scored.groups), i == best)
        for i, setting in enumerate(settings)
    )
    trained = models[best] if models else train(rows, [settings[best]], seed)[0]
    return Tuned(settings[best], trained, tried, predicted[best])


def _out_of_fold(
    train: TrainSettings, settings: Sequence[Setting], rows: ScaledRows, seed: int
) -> Floats:
    folds = assign_folds(rows.groups, rows.units, seed)
    held_out = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
    blocks = []
    for indices in track(held_out, "Tuning", len(held_out)):
        rest = np.delete(np.arange(len(folds)), indices)
        blocks.append(_predict(train(rows.take(rest), settings, seed), rows.take(indices)))
    return np.concatenate(blocks, axis=1)[:, np.argsort(np.concatenate(held_out))]


def _predict(models: Sequence[Fitted], rows: ScaledRows) -> Floats:
    features = rows.features.astype(np.float64)
    return np.stack([model.end_model.predict(features) for model in models])


def _in_words(setting: Setting) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {value:g}" for name, value in setting.items())
