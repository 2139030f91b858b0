"""The rows that a model reads. A row has named parts: an image, texts, columns, an embedding."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd

from comnivore.arrays import Ints
from comnivore.data.columns import find_column, name_key
from comnivore.data.notation import Notation

TABLE = "table"
"""The kind, and the part, that the feature columns make up."""
Likeness = Literal["surely", "perhaps"]


class PartReader(ABC):
    """How one kind of part is read. `kinds.kind.Kind` adds how it is learned from."""

    name: ClassVar[str]
    """Also the name of the column that needs no option."""
    noun: ClassVar[str]
    """What several of them are called, such as "images"."""

    @abstractmethod
    def read(self, values: Any, folder: Path | None) -> Any:
        """The part's cells: a list, a frame or an array. Paths lie in `folder`, if there is one."""

    def recognises(self, values: Any) -> bool:
        """Whether a list or an array, given with no column names, is of this kind."""
        return False

    def owns(self, column: str, values: Any) -> bool:
        """Whether a column is of this kind with no option saying so."""
        return name_key(column) == self.name

    def resembles(self, column: pd.Series, folder: Path | None) -> Likeness | None:
        """Whether a column under another name is of this kind, going by its cells."""
        return None

    def notes(self, cells: Any, units: Ints) -> list[str]:
        """What the user should know of how these training cells are used."""
        return []

    def for_training(self, cells: Any) -> Any:
        """The cells, unless a model can predict on such cells but not learn from them."""
        return cells

    def check_readable(self, cells: Any) -> None:  # noqa: B027
        """Refuse now what encoding would refuse only later, after other rows have gone out."""

    def find(self, table: pd.DataFrame, layout: "PartLayout") -> Any:
        """The values of a fitted model's part among a frame's columns, or None."""
        found = find_column(table, layout.name)
        return None if found is None else table[found]

    def copy_keys(self, cells: Any) -> Sequence[Hashable]:
        """A key for each row, which copies share."""
        return list(map(repr, cells))

    def column(self, cells: Any, name: str) -> pd.Series | None:
        """The part's column of that name, if it has columns."""
        return None

    def encode(self, rows: "Rows", sets: Sequence[Any]) -> Mapping[str, Any]:
        """These candidate sets of the rows, by name."""
        return {each.name: each.encoder.encode(*map(rows.cells, each.parts)) for each in sets}


@dataclass(frozen=True)
class PartLayout:
    """What a model remembers of a part, so as to find it in other data."""

    name: str
    kind: PartReader
    columns: tuple[str, ...] = ()
    """A table's, in order."""
    notations: tuple[Notation, ...] = ()
    """How those of them that are numbers or dates were written."""
    width: int = 0
    """Of a table or an embedding."""


@dataclass(frozen=True, eq=False)
class Part:
    """One part of every row."""

    name: str
    kind: Any
    cells: Any
    """A list, a frame that counts from 0, or an array, which may be memory-mapped."""
    notations: tuple[Notation, ...] = ()

    @property
    def layout(self) -> PartLayout:
        cells = self.cells
        if not isinstance(cells, pd.DataFrame):
            return PartLayout(self.name, self.kind, width=getattr(cells, "shape", (0, 0))[1])
        return PartLayout(self.name, self.kind, tuple(cells), self.notations, cells.shape[1])

    def take(self, rows: Ints | slice) -> "Part":
        if isinstance(self.cells, pd.DataFrame):
            return replace(self, cells=self.cells.iloc[rows].reset_index(drop=True))
        if isinstance(self.cells, np.ndarray) or isinstance(rows, slice):
            return replace(self, cells=self.cells[rows])
        return replace(self, cells=[self.cells[row] for row in rows])


@dataclass(frozen=True, eq=False)
class Rows:
    """Checked rows, part by part."""

    parts: tuple[Part, ...]
    others: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The columns that came with them and are no part: numbers, dates or text."""
    notes: tuple[str, ...] = ()
    """On how the parts were chosen."""

    def __len__(self) -> int:
        return len(self.parts[0].cells)

    @property
    def layout(self) -> tuple[PartLayout, ...]:
        return tuple(part.layout for part in self.parts)

    def part(self, name: str) -> Part:
        return next(part for part in self.parts if part.name == name)

    def cells(self, name: str) -> Any:
        return self.part(name).cells

    def column(self, name: str) -> pd.Series | None:
        """The column of that name in whichever part has one."""
        columns = (part.kind.column(part.cells, name) for part in self.parts)
        return next((column for column in columns if column is not None), None)

    def any_column(self, name: str) -> pd.Series | None:
        """The same, or else one of the other columns."""
        column = self.column(name)
        return self.others.get(find_column(self.others, name)) if column is None else column

    def every_column(self) -> dict[str, pd.Series]:
        """A table's columns and the other ones, by name."""
        frames = [*(p.cells for p in self.parts if isinstance(p.cells, pd.DataFrame)), self.others]
        return {name: column for frame in frames for name, column in frame.items()}

    def take(self, rows: Ints | slice) -> "Rows":
        """These rows, in that order."""
        others = self.others if self.others.empty else self.others.iloc[rows].reset_index(drop=True)
        return Rows(tuple(part.take(rows) for part in self.parts), others, self.notes)

    def for_own_code(self) -> Any:
        """What a user's function is given: the one part's cells, or a mapping of them by name."""
        cells = {p.name: p.cells.copy() if p.layout.columns else p.cells for p in self.parts}
        return cells if len(cells) > 1 else cells.popitem()[1]
