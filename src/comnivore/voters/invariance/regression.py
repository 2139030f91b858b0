"""Linear and logistic regression of a target, with what the tests need of them."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from comnivore.arrays import Floats

_MOST_STEPS = 25


@dataclass(frozen=True)
class Regression:
    """A fitted regression."""

    coefficients: Floats
    covariance: Floats
    errors: Floats
    """The target less its fitted mean."""
    variances: Floats
    """The variance of each row's target under the model."""


def regress(terms: Floats, target: Floats, logistic: bool, penalty: Floats | float) -> Regression:
    """A ridge `penalty` on each term keeps the fit finite where the classes can be separated."""
    ridge = np.diag(np.broadcast_to(penalty, terms.shape[1]))
    return _logistic(terms, target, ridge) if logistic else _linear(terms, target, ridge)


def _linear(terms: Floats, target: Floats, ridge: Floats) -> Regression:
    inverse = np.linalg.inv(terms.T @ terms + ridge / 100)
    coefficients = inverse @ (terms.T @ target)
    errors = target - terms @ coefficients
    variance = errors @ errors / max(len(target) - len(ridge), 1) + 1e-6
    # The sandwich, since the noise may differ from row to row.
    scaled = terms * np.sqrt((errors**2 + variance / 10) / 1.1)[:, None]
    covariance = inverse @ (scaled.T @ scaled + variance * ridge / 100) @ inverse
    return Regression(coefficients, covariance, errors, np.full(len(target), variance))


def _logistic(terms: Floats, target: Floats, ridge: Floats) -> Regression:
    def loss(point: Floats) -> float:
        logits = terms @ point
        return float(np.logaddexp(0, logits).sum() - target @ logits + point @ ridge @ point / 2)

    coefficients = np.zeros(terms.shape[1])
    current = loss(coefficients)
    for _ in range(_MOST_STEPS):
        fitted = expit(terms @ coefficients)
        variances = fitted * (1 - fitted)
        scaled = terms * np.sqrt(variances)[:, None]
        curvature = scaled.T @ scaled + ridge
        gradient = terms.T @ (target - fitted) - ridge @ coefficients
        step = np.linalg.solve(curvature, gradient)
        if step @ gradient < 0.01:
            break
        while (trial := loss(coefficients + step)) > current and step @ gradient > 1e-6:
            step /= 2
        coefficients, current = coefficients + step, trial
    return Regression(coefficients, np.linalg.inv(curvature), target - fitted, variances)
