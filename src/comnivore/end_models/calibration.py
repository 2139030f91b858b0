"""Scores turned into probabilities by one scale, and one offset a class."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from comnivore.arrays import Floats, Ints

_STEPS = 30
_SMALLEST_PROBABILITY = 1e-12
# Keeps the scale finite where held-out scores separate the classes perfectly.
_PRIOR_ROWS = 0.002


@dataclass(frozen=True)
class Calibration:
    """The map from scores to logits."""

    scale: float
    offsets: ArrayLike

    def probabilities(self, scores: Floats) -> Floats:
        """Of shape (n, classes), like `scores`."""
        logits = self.scale * scores.T + np.reshape(self.offsets, (-1, 1))
        odds = np.exp(logits - logits.max(axis=0), order="C")
        return np.asarray((odds / odds.sum(axis=0)).T)


def log_probabilities(probabilities: Floats) -> Floats:
    """Probabilities as scores, to be calibrated again."""
    return np.asarray(np.log(np.maximum(probabilities, _SMALLEST_PROBABILITY)))


def calibrate(scores: Floats, y: Ints, weights: Floats) -> Calibration:
    """The calibration with the least weighted log loss, by Newton's method."""
    rows, classes = scores.shape
    scores, shares = scores.astype(np.float64), weights / weights.sum()
    truth = np.eye(classes)[y]
    prior = _PRIOR_ROWS / rows

    def evaluate(point: Floats) -> tuple[float, Floats]:
        fitted = Calibration(point[0], point[1:]).probabilities(scores)
        loss = -shares @ np.log(fitted[np.arange(rows), y] + 1e-300)
        return float(loss + prior * point @ point / 2), fitted

    point = np.r_[4.0, np.zeros(classes)]
    loss, fitted = evaluate(point)
    for _ in range(_STEPS):
        residual = fitted - truth
        gradient = np.r_[shares @ np.einsum("ij,ij->i", residual, scores), shares @ residual]
        gradient += prior * point
        curvature = _curvature(scores, fitted, shares) + prior * np.eye(classes + 1)
        step = np.linalg.solve(curvature, gradient)
        if step @ gradient < 1e-7:
            break
        while (trial := evaluate(point - step))[0] > loss and step @ gradient > 1e-12:
            step /= 2
        point, (loss, fitted) = point - step, trial
    # Scores that point the wrong way say nothing, and must not be read backwards.
    if point[0] <= 0:
        return Calibration(1e-6, np.log(shares @ truth + 1e-12))
    return Calibration(float(point[0]), point[1:])


def _curvature(scores: Floats, fitted: Floats, shares: Floats) -> Floats:
    centred = scores - np.einsum("ij,ij->i", fitted, scores)[:, None]
    weighted = fitted * shares[:, None]
    mixed = np.einsum("ij,ij->j", weighted, centred)
    corner = np.einsum("ij,ij,ij->", weighted, centred, centred)
    offsets = np.diag(weighted.sum(axis=0)) - weighted.T @ fitted
    return np.block([[corner, mixed], [mixed[:, None], offsets]])
