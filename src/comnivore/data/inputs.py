"""The rows that a model reads, whatever their kind."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from comnivore.arrays import Ints

Kind = Literal["images", "texts", "table", "embeddings"]
ImageSource: TypeAlias = Path | Image.Image | NDArray[np.uint8]


@dataclass(frozen=True)
class Inputs:
    """Checked rows of one kind.

    `rows` is a list of `ImageSource`, a list of strings, a data frame with string column names,
    or a float array of shape (n, d), which may be memory-mapped.
    """

    kind: Kind
    rows: Any

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, indices: Ints) -> "Inputs":
        """The rows at `indices`, in that order."""
        if self.kind == "table":
            return Inputs(self.kind, self.rows.iloc[indices].reset_index(drop=True))
        if self.kind == "embeddings":
            return Inputs(self.kind, self.rows[indices])
        return Inputs(self.kind, [self.rows[i] for i in indices])
