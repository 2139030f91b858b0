"""LightGBM, with its number of trees chosen out of fold."""

from collections.abc import Callable
from typing import Any

import numpy as np

from comnivore.arrays import Floats
from comnivore.end_models.boosted import BoostedTrees
from comnivore.methods.tables.task import Task

_FEWEST_ROWS = 100
_FEWEST_ROWS_A_CLASS = 20
_MOST_ROUNDS = 600
_MOST_TREES = 3_000
_PATIENCE = 15
_CELLS_WORTH_THREADS = 200_000
_ROWS_WORTH_HASTE = 50_000


def can_grow_trees(task: Task) -> bool:
    """Whether there are enough rows for trees to be worth their time."""
    return len(task.y) >= max(_FEWEST_ROWS, _FEWEST_ROWS_A_CLASS * task.classes)


def tune_trees(
    cells: Floats, disguised: Floats | None, categorical: list[int], task: Task
) -> tuple[Floats, Callable[[], BoostedTrees]]:
    """The held-out predictions at the best round, and a function that fits all rows as far.

    The trees learn from `disguised`, if it is given, and predict from `cells`.
    """
    import lightgbm

    centre, scale = (0.0, 1.0) if task.classes else (task.y.mean(), task.y.std() or 1.0)
    parameters = _parameters(cells, task)
    dataset = lightgbm.Dataset(
        cells if disguised is None else disguised,
        (task.y - centre) / scale,
        weight=task.weights,
        categorical_feature=categorical,
        params=parameters,
    )
    splits = list(task.splits())
    boosters = lightgbm.cv(
        parameters,
        dataset,
        min(_MOST_ROUNDS, max(_MOST_TREES // max(task.classes, 1), 2 * _PATIENCE)),
        folds=splits,
        callbacks=[lightgbm.early_stopping(_PATIENCE, verbose=False, min_delta=1e-5)],
        return_cvbooster=True,
    )["cvbooster"]
    rounds = boosters.best_iteration if boosters.best_iteration > 0 else None

    def as_part(booster: Any) -> BoostedTrees:
        return BoostedTrees(booster.model_to_string(rounds), float(centre), float(scale))

    held_out = task.blank()
    for booster, (_, outside) in zip(boosters.boosters, splits, strict=True):
        held_out[outside] = as_part(booster).predict(cells[outside])
    rounds = rounds or max(1, *boosters.current_iteration())
    return held_out, lambda: as_part(lightgbm.train(parameters, dataset, rounds))


def _parameters(cells: Floats, task: Task) -> dict[str, Any]:
    rows = len(cells)
    objective = {0: "regression", 2: "binary"}.get(task.classes, "multiclass")
    return {
        "objective": objective,
        "num_class": task.classes if objective == "multiclass" else 1,
        "learning_rate": 0.2 if rows > _ROWS_WORTH_HASTE or task.classes > 5 else 0.1,
        "num_leaves": int(np.clip(np.sqrt(rows) / 4, 6, 63)),
        "min_data_in_leaf": int(np.clip(rows // 40, 5, 20)),
        "min_data_per_group": int(np.clip(rows // 40, 5, 100)),
        "feature_fraction": 0.8 if cells.shape[1] <= 50 else 0.3,
        "lambda_l2": 1.0,
        "max_bin": 255 if cells.shape[1] <= 50 else 63,
        "num_threads": 0 if cells.size > _CELLS_WORTH_THREADS else 1,
        "deterministic": True,
        "force_col_wise": True,
        "seed": task.seed % 2**31,
        "verbosity": -1,
    }
