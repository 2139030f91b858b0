"""Gradient-boosted trees."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from comnivore.arrays import Floats
from comnivore.features.candidate_sets import Features

_RANGES = re.compile("^feature_infos=.*", re.MULTILINE)


@dataclass(frozen=True)
class BoostedTrees:
    """A LightGBM model in its own text format."""

    text: str
    centre: float = 0.0
    scale: float = 1.0
    """Of a regression's label, which the trees saw standardised."""

    def __post_init__(self) -> None:
        # LightGBM notes each column's least and greatest value. Each is one row's, and unused.
        text = _RANGES.sub(lambda line: re.sub(r"\[.*?\]", "[0:0]", line[0]), self.text, count=1)
        object.__setattr__(self, "text", text)

    @cached_property
    def booster(self) -> Any:
        import lightgbm

        return lightgbm.Booster(model_str=self.text)

    def predict(self, features: Features) -> Floats:
        output: Floats = self.booster.predict(features)
        if "\nobjective=binary" in self.text:
            return np.column_stack([1 - output, output])
        return self.centre + self.scale * output
