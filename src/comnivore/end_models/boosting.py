"""LightGBM, with its number of trees chosen out of fold."""

from collections.abc import Callable
from typing import Any

import numpy as np

from comnivore.arrays import Floats
from comnivore.data.folds import FOLDS, assign_folds
from comnivore.end_models.boosted import BoostedTrees
from comnivore.end_models.task import Task
from comnivore.features.columns import Columns, NumberColumn

_FEWEST_ROWS = 100
_FEWEST_ROWS_A_CLASS = 20
_MOST_ROUNDS = 600
_MOST_TREES = 3_000
_PATIENCE = 15
_CELLS_WORTH_THREADS = 200_000
_ROWS_FOR_FEWER_FOLDS = 10_000
_ROWS_WORTH_HASTE = 50_000


def can_grow_trees(task: Task) -> bool:
    """Whether there are enough rows for trees to be worth their time."""
    return len(task) >= max(_FEWEST_ROWS, _FEWEST_ROWS_A_CLASS * len(task.classes))


def tune_trees(
    cells: Floats, columns: Columns, task: Task, weights: Floats, seed: int
) -> tuple[Floats, Callable[[], BoostedTrees]]:
    """The held-out predictions at the best round, and a function that fits all rows as far.

    `cells` has every gap as NaN, also in the `columns` whose gaps the model must not see.
    """
    import lightgbm

    y, classes = task.labels, len(task.classes) * (task.numbers is None)
    centre, scale = (0.0, 1.0) if classes else (y.mean(), y.std() or 1.0)
    parameters = _parameters(cells, classes, seed)
    cells, disguised = _hide_gaps(cells, columns, seed)
    dataset = lightgbm.Dataset(
        disguised,
        (y - centre) / scale,
        weight=weights,
        categorical_feature=columns.categorical_positions,
        params=parameters,
    )
    folds = assign_folds(task.y, task.units, seed, 3 if len(y) > _ROWS_FOR_FEWER_FOLDS else FOLDS)
    splits = [(np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in np.unique(folds)]
    boosters = lightgbm.cv(
        parameters,
        dataset,
        min(_MOST_ROUNDS, max(_MOST_TREES // max(classes, 1), 2 * _PATIENCE)),
        folds=splits,
        callbacks=[lightgbm.early_stopping(_PATIENCE, verbose=False, min_delta=1e-5)],
        return_cvbooster=True,
    )["cvbooster"]
    rounds = boosters.best_iteration if boosters.best_iteration > 0 else None

    def as_trees(booster: Any) -> BoostedTrees:
        return BoostedTrees(booster.model_to_string(rounds), float(centre), float(scale))

    held_out = np.empty((len(y), classes) if classes else len(y))
    for booster, (_, outside) in zip(boosters.boosters, splits, strict=True):
        held_out[outside] = as_trees(booster).predict(cells[outside])
    rounds = rounds or max(1, *boosters.current_iteration())
    return held_out, lambda: as_trees(lightgbm.train(parameters, dataset, rounds))


def _hide_gaps(cells: Floats, columns: Columns, seed: int) -> tuple[Floats, Floats]:
    """With the mean in hidden gaps, and with random known values: trees would find the pile."""
    unseen = [isinstance(each, NumberColumn) and not each.has_gaps for each in columns.columns]
    if not (hidden := np.isnan(cells) & unseen).any():
        return cells, cells
    rng, disguised = np.random.default_rng(seed), cells.copy()
    for column, gaps in zip(disguised.T, hidden.T, strict=True):
        column[gaps] = rng.choice(column[~gaps], gaps.sum()) if not gaps.all() else 0
    return np.where(hidden, 0, cells), disguised


def _parameters(cells: Floats, classes: int, seed: int) -> dict[str, Any]:
    rows = len(cells)
    objective = {0: "regression", 2: "binary"}.get(classes, "multiclass")
    return {
        "objective": objective,
        "num_class": classes if objective == "multiclass" else 1,
        "learning_rate": 0.2 if rows > _ROWS_WORTH_HASTE or classes > 5 else 0.1,
        "num_leaves": int(np.clip(np.sqrt(rows) / 4, 6, 63)),
        "min_data_in_leaf": int(np.clip(rows // 40, 5, 20)),
        "min_data_per_group": int(np.clip(rows // 40, 5, 100)),
        "feature_fraction": 0.8 if cells.shape[1] <= 50 else 0.3,
        "lambda_l2": 1.0,
        "max_bin": 255 if cells.shape[1] <= 50 else 63,
        "num_threads": 0 if cells.size > _CELLS_WORTH_THREADS else 1,
        "deterministic": True,
        "force_col_wise": True,
        "seed": seed % 2**31,
        "verbosity": -1,
    }
