"""Gradient-boosted trees, alone or averaged with a linear model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from comnivore.arrays import Floats
from comnivore.candidates.featurizer import Features
from comnivore.end_models.linear import LinearModel
from comnivore.storage.parts import part

_SMALLEST_PROBABILITY = 1e-12


@part("boosted")
@dataclass(frozen=True)
class BoostedTrees:
    """A LightGBM model in its own text format."""

    text: str
    centre: float = 0.0
    scale: float = 1.0
    """Of a regression's label, which the trees saw standardised."""

    @cached_property
    def booster(self) -> Any:
        import lightgbm

        return lightgbm.Booster(model_str=self.text)

    def predict(self, features: Features) -> Floats:
        output: Floats = self.booster.predict(features)
        if "\nobjective=binary" in self.text:
            return np.column_stack([1 - output, output])
        return self.centre + self.scale * output


@part("blend")
@dataclass(frozen=True)
class Blend:
    """The mean of trees and a linear model; either may be absent.

    The features are those of the trees, followed by those of the linear model.
    """

    trees: BoostedTrees | None
    linear: LinearModel | None
    sharpness: float = 1.0
    """The power that calibrates the probabilities."""

    def predict(self, features: Features) -> Floats:
        split = features.shape[1] - (len(self.linear.weights) if self.linear else 0)
        members = [(self.trees, features[:, :split]), (self.linear, features[:, split:])]
        mean = np.mean([model.predict(own) for model, own in members if model], axis=0)
        return sharpen(mean, self.sharpness)


def sharpen(predicted: Floats, sharpness: float) -> Floats:
    """Temperature scaling of class probabilities. A regression's values pass unchanged."""
    if predicted.ndim == 1:
        return predicted
    powers = np.maximum(predicted, _SMALLEST_PROBABILITY) ** sharpness
    return np.asarray(powers / powers.sum(axis=1, keepdims=True))
