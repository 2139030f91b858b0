"""Everything that a method may learn from."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from comnivore.arrays import Ints
from comnivore.data.inputs import Inputs


@dataclass(frozen=True)
class TrainingSet:
    """Labelled rows, and what the user knows about them. Frames and series count from 0."""

    inputs: Inputs
    y: NDArray[Any]
    """Indices into `classes`, or floats for regression."""
    classes: tuple[str, ...]
    """Empty for regression."""
    label: str
    environments: pd.Series | None
    """Categorical and named, with two or more environments and no missing cell."""
    nuisances: pd.DataFrame
    """A column for each nuisance that the user gave: categorical, or float where continuous."""
    units: Ints
    """Rows with the same code (one patient, or duplicates) never straddle folds."""
    validation: "TrainingSet | None" = None

    def __len__(self) -> int:
        return len(self.y)
