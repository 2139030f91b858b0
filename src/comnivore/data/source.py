"""What a reader finds at a path, before the user's options pick from it."""

from dataclasses import dataclass, field

import pandas as pd

from comnivore.data.inputs import Inputs


@dataclass(frozen=True)
class Source:
    """Rows, and everything else that is known about them."""

    inputs: Inputs | None
    """None for a table, whose inputs are some of its columns."""
    columns: pd.DataFrame
    label: str = "label"
    """The column that is the label unless the user names another."""
    notes: list[str] = field(default_factory=list)
