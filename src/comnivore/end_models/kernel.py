"""An end model that compares each row with a few landmarks."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from comnivore import limits
from comnivore.arrays import Floats, Ints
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
    """Unit vectors of shape (m, r). Each is the mean of five or more training rows."""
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
    """At most `count` centres from spherical k-means, each of five or more different rows."""
    points = unit_length(rows)
    # Rounded, since a product's last digits depend on where the row stands in the matrix.
    keys = (points @ np.linspace(1, 2, points.shape[1])).round(6)
    points = points[np.unique(keys, return_index=True)[1]]
    count = min(count, len(points) // limits.FEWEST_UNITS)
    centres = np.random.default_rng(seed).permutation(points)[:count]
    for _ in range(_LLOYD_STEPS if count else 0):
        clusters = _full_clusters(centres @ points.T)
        members = sparse.csr_array(
            (np.ones(len(points), points.dtype), (clusters, np.arange(len(points))))
        )
        centres = unit_length(members @ points)
    return centres


def _full_clusters(cosines: Floats) -> Ints:
    """Each centre in turn claims its nearest free points. The rest join their nearest centre.

    Dropping the clusters that come out too small would leave sparse regions with no landmark.
    """
    clusters, claimed = cosines.argmax(axis=0), np.zeros(cosines.shape[1], bool)
    for centre in np.argsort(np.bincount(clusters, minlength=len(cosines)), kind="stable"):
        distances = np.where(claimed, np.inf, -cosines[centre])
        nearest = np.argpartition(distances, limits.FEWEST_UNITS - 1)[: limits.FEWEST_UNITS]
        clusters[nearest], claimed[nearest] = centre, True
    return np.asarray(clusters)
