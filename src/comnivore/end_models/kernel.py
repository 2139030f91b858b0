"""An end model that compares each row with a few landmarks."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from comnivore.arrays import Floats
from comnivore.end_models.linear import LinearModel
from comnivore.features.candidate_sets import Features
from comnivore.features.scaling import unit_length

SHARPNESS = 2.0
_LLOYD_STEPS = 2


@dataclass(frozen=True)
class KernelModel:
    """A linear model on a row's likeness to each landmark, after `reduction`."""

    reduction: LinearModel
    landmarks: Floats
    """Unit vectors of shape (m, r). Each is a cluster's centre, never a training row."""
    sharpness: float
    head: LinearModel

    def predict(self, features: Features) -> Floats:
        reduced = self.reduction.predict(features)
        return self.head.predict(likeness(reduced, self.landmarks, self.sharpness))


def likeness(rows: Floats, landmarks: Floats, sharpness: float = SHARPNESS) -> Floats:
    """exp(sharpness (cosine - 1)) of each row with each landmark."""
    cosines = unit_length(rows) @ landmarks.T
    cosines -= 1
    cosines *= sharpness
    return np.asarray(np.exp(cosines, out=cosines))


def find_landmarks(rows: Floats, count: int, seed: int) -> Floats:
    """At most `count` centres from spherical k-means, each of two or more different rows."""
    points = unit_length(rows)
    _, distinct = np.unique(points @ np.linspace(1, 2, points.shape[1]).round(4), return_index=True)
    points = points[distinct]
    centres = np.random.default_rng(seed).permutation(points)[:count]
    for _ in range(_LLOYD_STEPS):
        if not len(centres):
            break
        nearest = (points @ centres.T).argmax(axis=1)
        members = sparse.csr_array(
            (np.ones(len(points), points.dtype), (nearest, np.arange(len(points))))
        )
        centres = unit_length((members @ points)[np.bincount(nearest) > 1])
    return centres
