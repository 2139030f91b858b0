"""What every end model offers."""

from typing import Protocol

from comnivore.arrays import Floats
from comnivore.candidates.featurizer import Features


class EndModel(Protocol):
    """A fitted predictor that can be saved as a part."""

    def predict(self, features: Features) -> Floats:
        """Class probabilities of shape (n, classes), or values of shape (n,) for regression."""
