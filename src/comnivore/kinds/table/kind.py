"""Named columns as a kind of part."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from comnivore import limits
from comnivore.arrays import Ints
from comnivore.data.cells import category_text, check_table, holds_records
from comnivore.data.columns import find_column, require_columns
from comnivore.data.containers import as_matrix
from comnivore.data.duplicates import must_repeat
from comnivore.data.parts import TABLE
from comnivore.data.rows import Likeness, Part, PartLayout
from comnivore.data.training_set import TrainingSet
from comnivore.data.wording import quoted
from comnivore.errors import InputError
from comnivore.features.candidate_sets import CandidateSet
from comnivore.features.columns import (
    CategoryColumn,
    Columns,
    NumberColumn,
    fit_columns,
    identifies_rows,
    is_categories,
    is_named_as_id,
    is_useful,
    shared_levels,
)
from comnivore.kinds.kind import Kind
from comnivore.settings import Settings
from comnivore.shortcuts.measurements import Measurements
from comnivore.shortcuts.nuisance import names_a_split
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

    def resembles(self, column: pd.Series, folder: Path | None) -> Likeness | None:
        """Counting numbers under any name but an id's may be a measurement."""
        # Lists and records are left for `check_table` to name.
        if holds_records(column) or is_useful(column):
            return "surely"
        is_empty = is_categories(column) or is_named_as_id(column.name) or column.nunique() <= 1
        return None if is_empty else "perhaps"

    def notes(self, cells: Any, units: Ints) -> list[str]:
        rare = [
            name
            for name, column in cells.select_dtypes(exclude=["number", "bool"]).items()
            if is_categories(column)
            and not identifies_rows(column)
            and len(shared_levels(column, units)) < category_text(column).nunique()
        ]
        note = (
            f"Values of {quoted(rare)} that fewer than {limits.FEWEST_UNITS} rows or units share "
            "count as missing, so that the saved model does not give them away."
        )
        return [note] if rare else []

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
        _require_something_to_store(part.cells, training)
        columns = fit_columns(
            part.cells, settings.keep, settings.avoid, training.units if training else None
        )
        return [CandidateSet(part.name, (part.name,), columns)]

    def measure(
        self, parts: Sequence[Part], settings: Settings, training: TrainingSet
    ) -> Measurements:
        from comnivore.kinds.table.nuisances import measure_columns

        (part,) = parts
        _require_something_to_store(part.cells, training)
        if len(training.rows.parts) == 1:
            require_columns(part.cells, [k for k in settings.keep if not names_a_split(k)])
        return measure_columns(part.name, part.cells, settings, training)

    def options_used(self, settings: Settings) -> set[str]:
        """The paper's methods take the columns themselves as nodes."""
        return {"voters", "knowledge"} | ({"nodes"} if settings.method == "auto" else set())


def _require_something_to_store(table: pd.DataFrame, training: TrainingSet | None) -> None:
    units = training.units if training else None
    if all(is_categories(each) and not shared_levels(each, units) for _, each in table.items()):
        raise InputError(
            f"No value of {quoted(table.columns)} is shared by {limits.FEWEST_UNITS} rows or "
            "units, and a model stores no rarer one. Add rows, or choose other columns."
        )
