"""What a reader finds at a path, before the user's options pick from it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from comnivore.data.marks import Marks

_BLOCK_CELLS = 2**21
_BLOCK_ROWS = 2**15


def block_rows(width: int) -> int:
    """How many rows of a large table are read at a time."""
    return min(_BLOCK_CELLS // max(width, 1), _BLOCK_ROWS)


@dataclass(frozen=True)
class Source:
    """Rows, and everything else that is known about them."""

    columns: pd.DataFrame
    parts: dict[str, Any] = field(default_factory=dict)
    """The images or texts of a folder, or the vectors of an .npz, by their kind."""
    label: str = "label"
    """The column that is the label unless the user names another."""
    notes: list[str] = field(default_factory=list)
    marks: Marks = field(default_factory=Marks)
    folder: Path | None = None
    """Where the paths in a table lie."""
    files: Sequence[Path] = ()
    """The file that each text came from, if each has its own."""
