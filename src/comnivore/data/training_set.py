"""Everything that a method may learn from."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from comnivore.arrays import Floats, Ints
from comnivore.data.groups import name_groups
from comnivore.data.rows import Rows


@dataclass(frozen=True)
class TrainingSet:
    """Labelled rows, and what the user knows about them. Frames and series count from 0."""

    rows: Rows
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
    class_values: NDArray[Any] = field(default_factory=lambda: np.empty(0))
    """`classes` in the type that the user gave them: integers stay integers."""
    source_rows: Ints | None = None
    """Where each row stood in the user's data, before any rows were left out."""
    notes: tuple[str, ...] = ()
    """Plain sentences about the data that the user should read."""
    row_weights: Floats | None = None
    """The user's, all above zero. None where they are all the same."""
    class_weights: Floats | None = None
    """The user's, one for each of `classes`."""

    def __len__(self) -> int:
        return len(self.y)

    @property
    def weights(self) -> Floats:
        """Each row's weight times that of its class, with a mean of 1."""
        weights = np.ones(len(self)) if self.row_weights is None else self.row_weights
        if self.class_weights is not None:
            weights = weights * self.class_weights[self.y]
        return np.asarray(weights / weights.mean())

    @property
    def environment_codes(self) -> Ints | None:
        return None if self.environments is None else self.environments.cat.codes.to_numpy(np.intp)

    @property
    def spelled_labels(self) -> pd.Series:
        """The classes by name, or the numbers."""
        values = pd.Categorical.from_codes(self.y, self.classes) if self.classes else self.y
        return pd.Series(values, name=self.label)

    @property
    def attributes(self) -> pd.DataFrame:
        """The environment and nuisances that the user gave, continuous ones cut at their median."""
        attributes = self.nuisances.copy()
        for name, column in attributes.select_dtypes("floating").items():
            attributes[name] = (column > column.median()).map({True: "high", False: "low"})
        if self.environments is not None:
            attributes[self.environments.name] = self.environments
        return attributes

    @property
    def groups(self) -> pd.Categorical | None:
        """The attributes crossed with the class, if there are any."""
        return name_groups(self.label, self.y, self.classes, self.attributes)
