"""The hidden layer of a network that IRM trained, as one more candidate set."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from comnivore.candidates.featurizer import Features, Featurizer, side_by_side
from comnivore.end_models.mlp import MLP
from comnivore.storage.parts import part

IRM = "irm"
"""The name of the candidate set, and of the view that asks for it."""


@part("hidden layer")
@dataclass(frozen=True)
class HiddenLayer:
    """Gives the sets that `names` lists: those of `featurizer`, and the layer that reads them."""

    featurizer: Featurizer
    network: MLP
    names: tuple[str, ...]

    def transform(self, rows: Any) -> dict[str, Features]:
        sets = self.featurizer.transform(rows)
        sets = sets | {IRM: self.network.hidden(side_by_side(sets)).astype(np.float32)}
        return {name: sets[name] for name in self.names}

    def only(self, names: Sequence[str]) -> Featurizer:
        return replace(self, names=tuple(names)) if IRM in names else self.featurizer.only(names)

    def describe(self) -> list[dict[str, str]]:
        return [*self.featurizer.describe(), {"name": IRM, "view": "IRM's hidden layer"}]
