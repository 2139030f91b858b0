"""What a method produces, and all that is needed to predict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from comnivore.arrays import Floats
from comnivore.data.rows import Rows
from comnivore.end_models.calibration import Calibration, log_probabilities
from comnivore.features.candidate_sets import CandidateSet, Features, encode, side_by_side


class EndModel(Protocol):
    """A fitted predictor."""

    def predict(self, features: Features) -> Floats:
        """Class probabilities of shape (n, classes), or values of shape (n,) for regression."""


@dataclass(frozen=True)
class Model:
    """The mean of a few end models, often one. It holds no training row."""

    sets: tuple[CandidateSet, ...]
    end_models: tuple[tuple[tuple[str, ...], EndModel], ...]
    """Each with the names of the candidate sets that it reads, side by side."""
    calibration: Calibration | None = None
    """Of the logarithm of the mean probabilities."""

    @classmethod
    def of(cls, sets: Sequence[CandidateSet], end_model: EndModel) -> "Model":
        return cls(tuple(sets), ((tuple(each.name for each in sets), end_model),))

    def predict(self, rows: Rows) -> Floats:
        return self.predict_from(encode(rows, self.sets))

    def predict_from(self, features: Mapping[str, Features]) -> Floats:
        each = [
            end_model.predict(side_by_side({name: features[name] for name in names}))
            for names, end_model in self.end_models
        ]
        mean: Floats = np.mean(each, axis=0)
        if self.calibration is None:
            return mean
        return self.calibration.probabilities(log_probabilities(mean))
