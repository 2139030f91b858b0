"""Cross-entropy and half squared error, for many models at once.

Outputs have shape (models, k, n), with the rows last, since NumPy is slow along short axes.
One output means regression.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from comnivore.arrays import Floats


@dataclass(frozen=True)
class Loss:
    """The loss of each model on each row."""

    outputs: Floats
    predicted: Floats
    """Probabilities, or the outputs themselves in regression."""
    values: Floats
    """Shape (models, n)."""
    gradient: Floats
    """Of `values`, with respect to the outputs."""

    def hessian_times_outputs(self) -> Floats:
        if self.outputs.shape[1] == 1:
            return self.outputs
        expected = (self.predicted * self.outputs).sum(axis=1, keepdims=True)
        return np.asarray(self.predicted * (self.outputs - expected))


def loss_of(outputs: Floats, y: NDArray[Any]) -> Loss:
    """`y` has shape (n,), or (models, n) where each model has labels of its own."""
    if outputs.shape[1] == 1:
        residual = outputs - y[..., None, :].astype(outputs.dtype)
        return Loss(outputs, outputs, residual[:, 0] ** 2 / 2, residual)
    target = y[..., None, :] == np.arange(outputs.shape[1])[:, None]
    shifted = outputs - outputs.max(axis=1, keepdims=True)
    log_probabilities = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    probabilities = np.exp(log_probabilities)
    values = -(log_probabilities * target).sum(axis=1)
    return Loss(outputs, probabilities, values, probabilities - target)
