"""Many linear heads, trained side by side on the same batches by SGD with momentum."""

import numpy as np

from comnivore.arrays import Floats
from comnivore.end_models.linear import LinearModel
from comnivore.features.candidate_sets import Features

_MOMENTUM = 0.9


class Heads:
    """One head for each L2 penalty in `l2`, all starting from zero."""

    def __init__(self, width: int, outputs: int, l2: Floats) -> None:
        self.l2 = l2.astype(np.float32)[:, None, None]
        self.weights = np.zeros((len(l2), outputs, width), dtype=np.float32)
        self.bias = np.zeros((len(l2), outputs, 1), dtype=np.float32)
        self._velocities = np.zeros_like(self.weights), np.zeros_like(self.bias)

    def outputs(self, features: Features) -> Floats:
        """Shape (heads, k, n)."""
        heads, outputs, width = self.weights.shape
        products = np.ascontiguousarray(self.weights.reshape(-1, width) @ features.T)
        return np.asarray(products.reshape(heads, outputs, -1) + self.bias)

    def step(self, features: Features, gradient: Floats, rate: float | Floats) -> None:
        """Descend, given the objective's gradient with respect to `outputs(features)`."""
        gradient = gradient.astype(np.float32)
        rates = np.reshape(rate, (-1, 1, 1)).astype(np.float32)
        by_weight = (gradient.reshape(-1, gradient.shape[2]) @ features).reshape(self.weights.shape)
        slopes = by_weight + self.l2 * self.weights, gradient.sum(axis=2, keepdims=True)
        for values, velocity, slope in zip(
            (self.weights, self.bias), self._velocities, slopes, strict=True
        ):
            velocity *= _MOMENTUM
            velocity += slope
            values -= rates * velocity

    def models(self) -> list[LinearModel]:
        return [
            linear_model(weights.T, bias[:, 0])
            for weights, bias in zip(self.weights, self.bias, strict=True)
        ]


def linear_model(weights: Floats, bias: Floats) -> LinearModel:
    """From weights of shape (d, k), where one output means regression."""
    if weights.shape[1] == 1:
        return LinearModel(weights[:, 0], bias, "identity")
    return LinearModel(weights, bias, "softmax")
