"""Ridge or logistic regression, with its penalty chosen out of fold."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import linalg, optimize

from comnivore.arrays import Floats, Ints
from comnivore.end_models.linear import LinearModel
from comnivore.methods.tables.task import Task

_PENALTIES = (1e3, 1e2, 1e1, 1.0, 1e-1, 1e-2)
_LEAST_GAIN = 1e-3
_MOST_STEPS = 100

Solver = Callable[[float, LinearModel | None], LinearModel]
"""From a penalty and a model to start at, to the fitted model."""


def tune_linear(dense: Floats, task: Task) -> tuple[Floats, Callable[[], LinearModel]]:
    """The held-out predictions at the best penalty, and a function that fits it to all rows."""
    prepare = _logistic if task.classes else _ridge
    splits = [(prepare(dense, task, inside), outside) for inside, outside in task.splits()]
    models: list[LinearModel | None] = [None] * len(splits)
    best_loss, best_penalty, held_out = np.inf, _PENALTIES[0], task.blank()
    # A penalty far above the number of rows leaves nothing to compare.
    for penalty in (p for p in _PENALTIES if p <= max(len(dense), 10)):
        predicted = task.blank()
        for fold, (solve, outside) in enumerate(splits):
            models[fold] = model = solve(penalty, models[fold])
            predicted[outside] = model.predict(dense[outside])
        loss, loss_to_beat = task.loss(predicted), best_loss * (1 - _LEAST_GAIN)
        if loss < best_loss:
            best_loss, best_penalty, held_out = loss, penalty, predicted
        if loss >= loss_to_beat:
            break
    start = models[0]
    return held_out, lambda: prepare(dense, task, np.arange(len(dense)))(best_penalty, start)


def _ridge(dense: Floats, task: Task, rows: Ints) -> Solver:
    weights, y = task.weights[rows], task.y[rows]
    centre, mean = np.average(dense[rows], axis=0, weights=weights), np.average(y, weights=weights)
    scaled = (dense[rows] - centre) * np.sqrt(weights)[:, None]
    target = (y - mean) * np.sqrt(weights)
    wide = scaled.shape[1] > len(rows)
    values, vectors = linalg.eigh(scaled @ scaled.T if wide else scaled.T @ scaled)
    projected = vectors.T @ (target if wide else scaled.T @ target)
    directions = scaled.T @ vectors if wide else vectors

    def solve(penalty: float, start: LinearModel | None) -> LinearModel:
        slopes = directions @ (projected / (values + penalty))
        return LinearModel(slopes, np.asarray(mean - centre @ slopes), "identity")

    return solve


def _logistic(dense: Floats, task: Task, rows: Ints) -> Solver:
    return partial(_fit_logistic, dense, task, rows)


def _fit_logistic(
    dense: Floats, task: Task, rows: Ints, penalty: float, start: LinearModel | None
) -> LinearModel:
    """Multinomial regression that keeps an output for a class which `rows` lack."""
    # Zero weights leave the other rows out without a copy of the matrix.
    weights = np.zeros(len(dense))
    weights[rows] = task.weights[rows] / len(rows)
    strength, own = penalty / len(rows), (task.y, np.arange(len(dense)))

    def objective(flat: Floats) -> tuple[float, Floats]:
        table = flat.reshape(task.classes, -1)
        slopes = table[:, :-1]
        scores = slopes.astype(np.float32) @ dense.T + table[:, -1:]
        scores -= scores.max(axis=0)
        errors = np.exp(scores)
        totals = errors.sum(axis=0)
        loss = weights @ (np.log(totals) - scores[own]) + strength / 2 * (slopes**2).sum()
        errors *= weights / totals
        errors[own] -= weights
        gradient = errors.astype(np.float32) @ dense + strength * slopes
        return loss, np.column_stack([gradient, errors.sum(axis=1)]).ravel()

    if start is None:
        shares = np.bincount(task.y, weights, task.classes) + 0.5 / len(rows)
        start = LinearModel(np.zeros((dense.shape[1], task.classes)), np.log(shares), "softmax")
    first = np.column_stack([start.weights.T, start.intercept]).ravel()
    options = {"maxiter": _MOST_STEPS, "ftol": 1e-6, "gtol": 1e-5}
    found = optimize.minimize(objective, first, jac=True, method="L-BFGS-B", options=options)
    table = found.x.reshape(task.classes, -1)
    return LinearModel(table[:, :-1].T.copy(), table[:, -1].copy(), "softmax")
