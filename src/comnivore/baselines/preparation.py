"""From a training set to scaled rows, and from a model on those rows back to the features."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from comnivore.arrays import Floats
from comnivore.baselines.rows import ScaledRows
from comnivore.data.groups import cross_groups
from comnivore.data.training_set import TrainingSet
from comnivore.end_models.linear import LinearModel
from comnivore.end_models.mlp import MLP
from comnivore.features.candidate_sets import Features

_DIRECTIONS = 128


@dataclass(frozen=True)
class Preparation:
    """Linear maps that let one grid of settings suit any features and any target.

    Rows get a mean squared length of 1. For a network they are then cut down to their main
    directions, which keeps its first layer small, and given a mean variance of 1.
    """

    mean: Floats
    scale: Floats
    directions: Floats | None
    target_mean: float
    target_scale: float

    @classmethod
    def fit(cls, features: Features, training: TrainingSet, for_network: bool) -> "Preparation":
        y = training.y
        target = (0.0, 1.0) if training.classes else (float(y.mean()), float(y.std()) or 1.0)
        plain = cls(*_scaling(features), None, *target)
        if not for_network:
            return plain
        count = min(_DIRECTIONS, *features.shape)
        directions = randomized_svd(plain._transform(features), count, n_iter=2, random_state=0)[2]
        # Adam gives every coordinate the same step. Unmixed, the faintest directions would be
        # learned as fast as the main ones, and the network would meet its penalty with noise.
        mixing = np.linalg.qr(np.random.default_rng(0).normal(size=(count, count)))[0]
        return replace(plain, directions=(directions.T @ mixing * count**0.5).astype(np.float32))

    def rows(self, features: Features, training: TrainingSet) -> ScaledRows:
        attributes = training.attributes
        environments = cross_groups(attributes).codes if attributes.shape[1] else 0 * training.units
        y = training.y if training.classes else (training.y - self.target_mean) / self.target_scale
        classes = len(training.classes)
        return ScaledRows(
            self._transform(features), y, classes, environments.astype(int), training.units
        )

    def restore_target(self, predicted: Floats) -> Floats:
        return predicted * self.target_scale + self.target_mean

    def restore(self, model: LinearModel | MLP) -> LinearModel | MLP:
        """The same predictor, for the features and the target as they come."""
        if isinstance(model, MLP):
            weights, bias = self._restore_layer(model.hidden_weights, model.hidden_bias)
            output_weights = model.output_weights * self.target_scale
            return MLP(weights, bias, output_weights, self.restore_target(model.output_bias))
        weights, bias = self._restore_layer(model.weights, model.intercept)
        return LinearModel(weights * self.target_scale, self.restore_target(bias), model.link)

    def _transform(self, features: Features) -> Features:
        mean, scale = self.mean.astype(np.float32), self.scale.astype(np.float32)
        scaled = features / scale[0] if sparse.issparse(features) else (features - mean) / scale
        return scaled if self.directions is None else scaled @ self.directions

    def _restore_layer(self, weights: Floats, bias: Floats) -> tuple[Floats, Floats]:
        if self.directions is not None:
            weights = self.directions @ weights
        weights = (weights.T / self.scale).T
        return weights, bias - self.mean @ weights


def _scaling(features: Features) -> tuple[Floats, Floats]:
    rows, width = features.shape
    if sparse.issparse(features):
        # Standardising would fill the matrix in, and let rare words swamp the rest.
        length = np.sqrt(np.square(features.data).sum() / rows) or 1.0
        return np.zeros(width), np.full(width, length, dtype=np.float64)
    varies = np.ptp(features, axis=0) > 0
    spread = features.std(axis=0, dtype=np.float64) * np.sqrt(varies.sum())
    return features.mean(axis=0, dtype=np.float64), np.where(varies, spread, np.inf)
