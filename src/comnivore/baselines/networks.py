"""Many two-layer networks, trained side by side on the same batches by Adam."""

import numpy as np

from comnivore.arrays import Floats, Ints
from comnivore.end_models.mlp import MLP

HIDDEN_UNITS = 64

_FIRST_DECAY, _SECOND_DECAY = 0.9, 0.999


class Networks:
    """`count` networks that start from the same random weights."""

    def __init__(self, width: int, outputs: int, count: int, seed: int) -> None:
        rng = np.random.default_rng(seed)
        first = rng.normal(0, np.sqrt(1 / width), (HIDDEN_UNITS, width))
        second = rng.normal(0, np.sqrt(1 / HIDDEN_UNITS), (outputs, HIDDEN_UNITS))
        start = first, np.zeros((HIDDEN_UNITS, 1)), second, np.zeros((outputs, 1))
        self.parameters = [values[None].astype(np.float32) for values in start]
        self.branch(np.zeros(count, dtype=int))

    def branch(self, parents: Ints) -> None:
        """Go on with a copy of each network in `parents`, and start Adam's estimates afresh."""
        self.parameters = [values[parents] for values in self.parameters]
        self._moments = [np.zeros((2, *values.shape), np.float32) for values in self.parameters]
        self._steps = 0

    def forward(self, features: Floats) -> tuple[Floats, Floats]:
        """The hidden layers, of shape (count, h, n), and the outputs, of shape (count, k, n)."""
        first, first_bias, second, second_bias = self.parameters
        hidden = (first.reshape(-1, first.shape[2]) @ features.T).reshape(*first.shape[:2], -1)
        hidden += first_bias
        np.maximum(hidden, 0, out=hidden)
        return hidden, second @ hidden + second_bias

    def step(
        self, features: Floats, hidden: Floats, gradient: Floats, l2: Floats, rate: Floats
    ) -> None:
        """Descend, given the objective's gradient with respect to the outputs."""
        first, _, second, _ = self.parameters
        gradient, l2 = gradient.astype(np.float32), l2[:, None, None]
        back = second.mT @ gradient
        back *= hidden > 0
        slopes = (
            (back.reshape(-1, len(features)) @ features).reshape(first.shape) + l2 * first,
            back.sum(axis=2, keepdims=True),
            gradient @ hidden.mT + l2 * second,
            gradient.sum(axis=2, keepdims=True),
        )
        self._steps += 1
        unbias = (1 - _SECOND_DECAY**self._steps) ** 0.5 / (1 - _FIRST_DECAY**self._steps)
        for values, (mean, square), slope in zip(
            self.parameters, self._moments, slopes, strict=True
        ):
            mean += (1 - _FIRST_DECAY) * (slope - mean)
            square += (1 - _SECOND_DECAY) * (slope**2 - square)
            values -= unbias * rate[:, None, None] * mean / (np.sqrt(square) + 1e-10)

    def models(self) -> list[MLP]:
        return [
            MLP(first.T, first_bias[:, 0], second.T, second_bias[:, 0])
            for first, first_bias, second, second_bias in zip(*self.parameters, strict=True)
        ]
