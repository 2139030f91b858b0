"""What a reader finds at a path, before the user's options pick from it."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class Source:
    """Rows, and everything else that is known about them."""

    columns: pd.DataFrame
    parts: dict[str, Any] = field(default_factory=dict)
    """The images of a folder, or the vectors of an .npz, by their kind. A table has none."""
    label: str = "label"
    """The column that is the label unless the user names another."""
    notes: list[str] = field(default_factory=list)
