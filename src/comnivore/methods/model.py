"""What a method produces, and all that is needed to predict."""

from dataclasses import dataclass

from comnivore.arrays import Floats
from comnivore.candidates.featurizer import Featurizer, side_by_side
from comnivore.data.inputs import Inputs
from comnivore.end_models.end_model import EndModel
from comnivore.storage.parts import part


@part("model")
@dataclass(frozen=True)
class Model:
    """Candidate sets, side by side, into an end model. It holds no training row."""

    featurizer: Featurizer
    end_model: EndModel

    def predict(self, inputs: Inputs) -> Floats:
        """Class probabilities of shape (n, classes), or values of shape (n,) for regression."""
        return self.end_model.predict(side_by_side(self.featurizer.transform(inputs.rows)))
