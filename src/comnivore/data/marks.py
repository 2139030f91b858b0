"""What a table as a whole says of its decimal mark."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from comnivore.data.numbers import Mark

_UNMISTAKABLE = r"^-?(0{0}\d+|\d{{4,}}{0}\d+|\d+{0}(\d\d?|\d{{4,}})|\d+({1}\d{{3}})+{0}\d+)(e.*)?$"
_ROWS_SAMPLED, _CELLS_SAMPLED = 1000, 500_000


@dataclass(frozen=True)
class Marks:
    """Each is None where it is left open."""

    usual: Mark | None = None
    """The one that goes with its separator, whatever its rows are."""
    shown: Mark | None = None
    """The one that unmistakable cells, such as 0,5, use."""
    likeliest: Mark | None = "."

    @classmethod
    def of(cls, table: pd.DataFrame, separator: str = "") -> "Marks":
        rows = min(_ROWS_SAMPLED, _CELLS_SAMPLED // max(table.shape[1], 1))
        texts = table.iloc[:rows].select_dtypes(["object", "string"])
        columns = (as_arrow(column) for _, column in texts.items() if is_text(column))
        cells = pa.chunked_array([c for each in columns for c in each.chunks], pa.large_string())
        cells = cells.combine_chunks()
        usual: dict[str, Mark] = {",": ".", "|": ".", ";": ","}
        points = any_match(cells, _UNMISTAKABLE.format(r"\.", ","))
        if points != any_match(cells, _UNMISTAKABLE.format(",", r"[. \x{a0}]")):
            shown: Mark = "." if points else ","
            return cls(usual.get(separator), shown, shown)
        commas = any_match(cells, r"^-?\d+,\d+$")
        if separator == ";":
            return cls(",", None, "," if commas and not points else None)
        return cls(usual.get(separator), None, usual.get(separator, None if commas else "."))


def is_text(column: pd.Series) -> bool:
    return bool(pd.api.types.infer_dtype(column) == "string")


def as_arrow(texts: pd.Series) -> pa.ChunkedArray:
    cells = pa.array(texts, pa.large_string(), from_pandas=True)
    return cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])


def any_match(cells: Any, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(cells, pattern)).as_py())
