"""Named columns as a kind of part."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from comnivore.data.cells import check_table
from comnivore.data.columns import find_column, require_columns
from comnivore.data.duplicates import must_repeat
from comnivore.data.parts import TABLE, as_matrix
from comnivore.data.rows import Part, PartLayout
from comnivore.data.training_set import TrainingSet
from comnivore.features.candidate_sets import CandidateSet
from comnivore.features.columns import CategoryColumn, Columns, NumberColumn, fit_columns
from comnivore.kinds.kind import Kind
from comnivore.settings import Settings
from comnivore.shortcuts.measurements import Measurements
from comnivore.storage.records import Record


class TableKind(Kind):
    name, noun = TABLE, "a table"
    records = (
        Record("columns", Columns, "columns", "for_trees"),
        Record("number column", NumberColumn, "name", "centre", "scale", "has_gaps", "dates"),
        Record("category column", CategoryColumn, "name", "levels"),
    )

    def read(self, values: Any, folder: Path | None) -> pd.DataFrame:
        if not isinstance(values, pd.DataFrame):
            values = pd.DataFrame(as_matrix(values), copy=False).add_prefix("x")
        return values.infer_objects()

    def for_training(self, cells: Any) -> pd.DataFrame:
        return check_table(cells)

    def find(self, table: pd.DataFrame, layout: PartLayout) -> pd.DataFrame:
        """The encoder asks for just the columns that it needs."""
        return table

    def copy_keys(self, cells: Any) -> Any:
        if must_repeat((column for _, column in cells.items()), len(cells)):
            return range(len(cells))
        return pd.util.hash_pandas_object(cells, index=False)

    def column(self, cells: Any, name: str) -> pd.Series | None:
        return cells.get(find_column(cells, name))

    def candidate_sets(
        self, parts: Sequence[Part], settings: Settings, training: TrainingSet | None
    ) -> list[CandidateSet]:
        (part,) = parts
        columns = fit_columns(part.cells, settings.keep, settings.avoid)
        return [CandidateSet(part.name, (part.name,), columns)]

    def measure(
        self, parts: Sequence[Part], settings: Settings, training: TrainingSet
    ) -> Measurements:
        from comnivore.kinds.table.nuisances import measure_columns

        (part,) = parts
        if len(training.rows.parts) == 1:
            require_columns(part.cells, [k for k in settings.keep if "direction" not in k.lower()])
        return measure_columns(part.name, part.cells, settings, training)

    def options_used(self, settings: Settings) -> set[str]:
        """The paper's methods take the columns themselves as nodes."""
        return {"voters", "knowledge"} | ({"nodes"} if settings.method == "auto" else set())
