"""Which rows must stay in one fold: those of one unit, and copies of one row."""

from collections.abc import Iterable
from itertools import accumulate
from operator import mul

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from comnivore.arrays import Ints
from comnivore.data.cells import category_text
from comnivore.data.parts import TABLE
from comnivore.data.rows import Rows


def unit_codes(rows: Rows, units: pd.Series | None) -> Ints:
    """One code for all rows that a chain of shared units and copies links."""
    copies = _copy_codes(rows)
    if units is None:
        return copies
    return linked_by(copies, category_text(units))


def linked_by(codes: Ints, values: pd.Series) -> Ints:
    """The codes, merged where rows share a value that is not missing."""
    shared, rows = pd.factorize(values)[0], np.arange(len(codes))
    first = pd.Series(rows).groupby(shared).transform("first").to_numpy()
    return linked(codes, rows[shared >= 0], first[shared >= 0])


def linked(codes: Ints, rows: Ints, partners: Ints) -> Ints:
    """The codes, merged wherever a chain of rows and their partners joins them."""
    size = int(codes.max()) + 1
    links = sparse.coo_array((np.ones(len(rows)), (codes[rows], codes[partners])), (size, size))
    return np.asarray(pd.factorize(connected_components(links, directed=False)[1][codes])[0])


def must_repeat(columns: Iterable[pd.Series], rows: int) -> bool:
    """Whether there are more rows than the columns can tell apart, so equal ones are no copies."""
    possible = accumulate((column.nunique(dropna=False) for column in columns), mul)
    return all(count <= rows for count in possible)


def _copy_codes(rows: Rows) -> Ints:
    """One image is one image, whatever the columns beside it say."""
    parts = [part for part in rows.parts if part.kind.name != TABLE] or rows.parts
    keys = pd.DataFrame({part.name: part.kind.copy_keys(part.cells) for part in parts})
    return np.asarray(keys.groupby(list(keys), sort=False).ngroup())
