"""A linear end model."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import softmax

from comnivore.arrays import Floats
from comnivore.features.candidate_sets import Features


@dataclass(frozen=True)
class LinearModel:
    """Weights of shape (d, classes) into a softmax, or of shape (d,) for regression."""

    weights: Floats
    intercept: Floats
    link: Literal["softmax", "identity"]

    def predict(self, features: Features) -> Floats:
        # Double precision keeps a row's prediction the same in any batch.
        scores: Floats = features @ self.weights.astype(np.float64) + self.intercept
        return softmax(scores, axis=1) if self.link == "softmax" else scores
