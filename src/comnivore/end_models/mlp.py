"""A two-layer perceptron that needs only NumPy to predict."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import softmax

from comnivore.arrays import Floats
from comnivore.features.candidate_sets import Features

_FEWEST_UNITS, _MOST_UNITS = 16, 512
_MOST_WEIGHTS = 1_000_000
_BATCH = 128
_FEWEST_STEPS = 600
_MOST_STEPS = 3_000
_EPOCHS = 20


@dataclass(frozen=True)
class MLP:
    """Features, a layer of ReLUs, and an output a class; a single output is a regression."""

    hidden_weights: Floats
    """Shape (d, h), for the features as they come: any scaling is folded in."""
    hidden_bias: Floats
    output_weights: Floats
    """Shape (h, classes), or (h, 1) for regression."""
    output_bias: Floats

    def hidden(self, features: Features) -> Floats:
        """The hidden layer's activations, of shape (n, h)."""
        return np.asarray(np.maximum(features @ self.hidden_weights + self.hidden_bias, 0))

    def predict(self, features: Features) -> Floats:
        outputs = self.hidden(features) @ self.output_weights + self.output_bias
        return np.asarray(outputs[:, 0] if outputs.shape[1] == 1 else softmax(outputs, axis=1))


def fit_mlp(features: Features, y: NDArray[Any], classes: int, seed: int = 0) -> MLP:
    """Plain risk minimisation on standardised features. `classes` is 0 for regression."""
    from sklearn.preprocessing import StandardScaler

    # Rare words would swamp the rest if sparse features were scaled to unit variance.
    dense = not sparse.issparse(features)
    scaler = StandardScaler(with_mean=dense, with_std=dense)
    centre, spread = (0.0, 1.0) if classes else (y.mean(), y.std() or 1.0)
    target = y if classes else (y - centre) / spread
    network = _train(scaler.fit_transform(features).astype(np.float32), target, classes, seed)
    (first, second), (first_bias, second_bias) = network.coefs_, network.intercepts_
    if dense:
        first = first / scaler.scale_[:, None]
        first_bias = first_bias - scaler.mean_ @ first
    if classes == 2:  # scikit-learn keeps only the second class's logit
        second, second_bias = np.pad(second, ((0, 0), (1, 0))), np.pad(second_bias, (1, 0))
    return MLP(first, first_bias, second * spread, second_bias * spread + centre)


def _train(features: Features, target: NDArray[Any], classes: int, seed: int) -> Any:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier, MLPRegressor

    units = int(np.clip(_MOST_WEIGHTS // features.shape[1], _FEWEST_UNITS, _MOST_UNITS))
    batch = min(_BATCH, len(target))
    steps_per_epoch = np.ceil(len(target) / batch)
    steps = np.clip(_EPOCHS * steps_per_epoch, _FEWEST_STEPS, _MOST_STEPS)
    network = (MLPClassifier if classes else MLPRegressor)(
        hidden_layer_sizes=(units,),
        alpha=0.1,
        batch_size=batch,
        max_iter=int(np.ceil(steps / steps_per_epoch)),
        random_state=seed,
    )
    with warnings.catch_warnings():
        # The budget of steps is the stopping rule.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return network.fit(features, target)
