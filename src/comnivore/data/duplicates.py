"""Which rows must stay in one fold: those of one unit, and copies of one row."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from comnivore.arrays import Ints
from comnivore.data.cells import category_text
from comnivore.data.images import image_digests
from comnivore.data.inputs import Inputs


def unit_codes(inputs: Inputs, units: pd.Series | None) -> Ints:
    """One code for all rows that a chain of shared units and copies links."""
    copies = _copy_codes(inputs)
    if units is None:
        return copies
    unit, names = pd.factorize(category_text(units))
    known = unit >= 0
    size = len(inputs) + len(names)
    links = (np.ones(known.sum()), (copies[known], len(inputs) + unit[known]))
    _, component = connected_components(sparse.coo_array(links, shape=(size, size)), directed=False)
    codes: Ints = pd.factorize(component[copies])[0]
    return codes


def _copy_codes(inputs: Inputs) -> Ints:
    rows = inputs.rows
    match inputs.kind:
        case "images":
            keys = pd.Series(image_digests(rows))
        case "texts":
            keys = pd.Series([hash(" ".join(text.casefold().split())) for text in rows])
        case "embeddings":
            keys = pd.Series([hash(row.tobytes()) for row in np.asarray(rows)])
        case "table" if _must_repeat(rows):
            keys = pd.Series(range(len(rows)))
        case "table":
            keys = pd.util.hash_pandas_object(rows, index=False)
    codes: Ints = pd.factorize(keys)[0]
    return codes


def _must_repeat(table: pd.DataFrame) -> bool:
    """Whether there are more rows than the columns can tell apart, so equal ones are no copies."""
    possible = 1
    for _, column in table.items():
        possible *= column.nunique(dropna=False)
        if possible > len(table):
            return False
    return True
