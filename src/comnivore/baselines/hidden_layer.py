"""The hidden layer of a network that IRM trained, as one more candidate set."""

from dataclasses import dataclass

import numpy as np

from comnivore.end_models.mlp import MLP
from comnivore.features.candidate_sets import Features

IRM = "irm"
"""The name of the candidate set, and of the view that asks for it."""


@dataclass(frozen=True)
class HiddenLayer:
    """An encoder of other candidate sets, side by side."""

    network: MLP
    name = "IRM's hidden layer"

    def encode(self, features: Features) -> Features:
        return self.network.hidden(features).astype(np.float32)
