"""Vectors of numbers as a kind of part. Their columns are called x0, x1 and so on."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from comnivore.arrays import Floats
from comnivore.data.cells import first_value, refuse_infinity
from comnivore.data.columns import name_key
from comnivore.data.containers import as_matrix
from comnivore.data.duplicates import must_repeat
from comnivore.data.rows import Part, PartLayout, Rows
from comnivore.data.training_set import TrainingSet
from comnivore.end_models.task import Task
from comnivore.errors import InputError
from comnivore.features.candidate_sets import CandidateSet
from comnivore.features.columns import Columns
from comnivore.kinds.kind import Kind
from comnivore.settings import Settings
from comnivore.shortcuts.measurements import Measurements
from comnivore.storage.records import Record

_BLOCK_CELLS = 2**22


@dataclass(frozen=True)
class Vectors:
    """An encoder that passes the vectors on as they are, less a few columns."""

    means: Floats | None
    """What stands in for an entry that is missing."""
    left_out: tuple[int, ...] = ()

    def encode(self, array: Any) -> Floats:
        with np.errstate(over="ignore"):
            vectors: Floats = array.astype(np.float32, copy=False)
        if self.means is not None and _first_not_finite(vectors) is not None:
            gaps = np.isnan(vectors)
            vectors = np.where(gaps & ~gaps.all(axis=1, keepdims=True), self.means, vectors)
        if (row := _first_not_finite(vectors)) is not None:
            raise InputError(f"Row {row + 1:,} of the embeddings is infinite, or all NaN.")
        return np.delete(vectors, self.left_out, axis=1) if self.left_out else vectors


class EmbeddingKind(Kind):
    name, noun = "embedding", "embeddings"
    records = (Record("vectors", Vectors, "means", "left_out"),)

    def recognises(self, values: Any) -> bool:
        """An array with text or gaps in it is a table."""
        is_numbers = isinstance(values, np.ndarray) and values.dtype.kind in "biuf"
        return (
            is_numbers
            and values.ndim == 2
            and values.size > 0
            and _first_not_finite(values) is None
        )

    def owns(self, column: str, values: Any) -> bool:
        return super().owns(column, values) and np.ndim(first_value(values)) == 1

    def find(self, table: pd.DataFrame, layout: PartLayout) -> Any:
        """A column of vectors, or else a column for each entry."""
        if (values := super().find(table, layout)) is not None:
            return values
        by_key = {name_key(name): name for name in table}
        for prefix in ("x", ""):
            names = [by_key.get(f"{prefix}{place}") for place in range(layout.width)]
            if all(names):
                return table[names]
        return table

    def read(self, values: Any, folder: Path | None) -> Any:
        try:
            array = as_matrix(list(values) if isinstance(values, pd.Series) else values)
            return array if array.dtype.kind in "biuf" else array.astype(float)
        except InputError:
            raise
        except ValueError as error:
            raise InputError(f"Embeddings must be as many numbers in every row: {error}.") from None

    def for_training(self, cells: Any) -> Any:
        if (row := _first_not_finite(cells)) is not None:
            raise InputError(
                f"Row {row + 1:,} of the embeddings has NaN or infinite values. If these are a "
                "table's columns with empty cells, give them as a table."
            )
        return cells

    def copy_keys(self, cells: Any) -> Sequence[int]:
        if must_repeat(map(pd.Series, cells.T), len(cells)):
            return range(len(cells))
        return [hash(row.tobytes()) for row in np.asarray(cells)]

    def column(self, cells: Any, name: str) -> pd.Series | None:
        is_own = re.fullmatch(r"x\d{1,6}", name) and int(name[1:]) < cells.shape[1]
        return as_table(cells, [name])[name] if is_own else None

    def encode(self, rows: Rows, sets: Sequence[CandidateSet]) -> Mapping[str, Any]:
        def cells(each: CandidateSet) -> Any:
            array = rows.cells(each.parts[0])
            if not isinstance(each.encoder, Columns):
                return array
            refuse_infinity(table := as_table(array, each.encoder.names))
            return table

        return {each.name: each.encoder.encode(cells(each)) for each in sets}

    def candidate_sets(
        self, parts: Sequence[Part], settings: Settings, training: TrainingSet | None
    ) -> list[CandidateSet]:
        avoided = [name for name in settings.avoid if self.column(parts[0].cells, name) is not None]
        encoder = Vectors(
            parts[0].cells.mean(axis=0, dtype=float).astype(np.float32),
            tuple(int(name[1:]) for name in avoided),
        )
        return [CandidateSet("embeddings", (parts[0].name,), encoder)]

    def measure(
        self, parts: Sequence[Part], settings: Settings, training: TrainingSet
    ) -> Measurements:
        """An array in which few columns matter also gets what a table gets: trees, and tests."""
        from comnivore.kinds.embedding.spread import few_columns_suffice
        from comnivore.kinds.table.nuisances import measure_columns

        (part,) = parts
        if few_columns_suffice(part.cells, Task.of(training, 0)):
            table = as_table(part.cells, [f"x{place}" for place in range(part.cells.shape[1])])
            return measure_columns(part.name, table, settings, training)
        measured = super().measure(parts, settings, training)
        return replace(measured, mixed_units=measured.ordinary)


def as_table(array: Any, names: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame(array[:, [int(name[1:]) for name in names]], columns=names, copy=False)


def _first_not_finite(array: Any) -> int | None:
    """Block by block, since the array may be larger than the memory."""
    step = max(_BLOCK_CELLS // max(array.shape[1], 1), 1)
    for start in range(0, len(array), step):
        if not (finite := np.isfinite(array[start : start + step]).all(axis=1)).all():
            return start + int(finite.argmin())
    return None
