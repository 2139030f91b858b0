"""How like each class's name an image is. No shortcut of the training set has taught this."""

from dataclasses import dataclass

from comnivore.arrays import Floats
from comnivore.features.scaling import unit_length


@dataclass(frozen=True)
class ClassNames:
    """An encoder of an image-text model's embeddings."""

    vectors: Floats
    """Shape (classes, d): the names' embeddings, less their mean."""
    name = "class names"

    def encode(self, embeddings: Floats) -> Floats:
        return unit_length(embeddings) @ self.vectors.T
