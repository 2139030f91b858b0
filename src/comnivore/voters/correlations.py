"""Statistics as the graph searches see them: free of units, column order, constants and copies."""

from dataclasses import dataclass

import numpy as np

from comnivore.arrays import Bools, Floats, Ints
from comnivore.voters.statistics import Statistics
from comnivore.voters.vote import Mark, Marks

DETERMINED = 1e-6
"""A column with less than this share of its variance left is a function of the others."""
FEWEST_ROWS = 10
_RIDGE = 1e-8


@dataclass(frozen=True)
class Correlations:
    """The correlations of the nodes of a graph. A categorical node has several columns."""

    matrix: Floats
    """Positive definite; the columns of one node are uncorrelated."""
    starts: Ints
    """Node i has the columns from `starts[i]` up to `starts[i + 1]`."""
    rows: float
    shared_rows: Floats
    """For each pair of nodes, the number of rows in which both have a value."""

    @property
    def size(self) -> int:
        return len(self.starts) - 1

    @property
    def widths(self) -> Ints:
        return np.diff(self.starts)


@dataclass(frozen=True)
class Nodes:
    """The variables that vary, one for each set of copies, in an order that the data decides.

    Searches break ties by position, so this order is what frees them from the table's.
    """

    statistics: Statistics
    correlations: Correlations
    projection: Floats
    """From centred columns of the statistics to the columns of the correlations."""
    node_of: Ints
    """For each variable its node, or -1 where it has none."""

    def sample(self, limit: int) -> Floats:
        """At most `limit` rows in the columns of the correlations; missing cells are 0."""
        centred = self.statistics.sample(limit) - self.statistics.mean
        return np.nan_to_num(centred) @ self.projection

    def spread(self, marks: Marks) -> Marks:
        """Marks between variables: copies share their node's edges, and an undirected one."""
        padded = np.zeros((len(marks) + 1,) * 2, dtype=np.int8)
        padded[:-1, :-1] = marks + Mark.TAIL * np.eye(len(marks), dtype=np.int8)
        spread: Marks = padded[np.ix_(self.node_of, self.node_of)]
        np.fill_diagonal(spread, Mark.NONE)
        return spread

    def covers(self) -> Bools | None:
        """The pairs that these rows say something about, or None for all."""
        present = self.node_of >= 0
        covered = np.outer(present, present) & (self.statistics.shared_rows >= FEWEST_ROWS)
        return None if covered.all() else covered


def choose_nodes(statistics: Statistics) -> Nodes:
    projection, owner = _whiten_variables(statistics)
    matrix = projection.T @ statistics.covariance @ projection
    member = (owner[:, None] == np.arange(len(statistics.coding))).astype(float)
    widths = member.sum(axis=0)
    explained = member.T @ matrix**2 @ member
    copies = (explained > np.maximum.outer(widths, widths) - DETERMINED) & (widths > 0)

    # Variables in order of how much they share with the rest; the first row settles exact ties.
    first_row = np.nan_to_num(statistics.encode(statistics.positions[:1])[0] - statistics.mean)
    keys = (first_row @ projection) ** 2 @ member, explained @ (1 / copies.sum(axis=0).clip(1))
    node_of = np.full(len(widths), -1)
    chosen: list[int] = []
    for variable in np.lexsort(np.round(keys, 7)).tolist():
        if widths[variable] and node_of[variable] < 0:
            node_of[copies[variable]] = len(chosen)
            chosen.append(variable)

    columns = np.nonzero(member[:, chosen].T)[1]
    correlations = Correlations(
        matrix[np.ix_(columns, columns)] + _RIDGE * np.eye(len(columns)),
        np.cumsum([0, *widths[chosen].astype(int)]),
        statistics.rows,
        np.ascontiguousarray(statistics.shared_rows[np.ix_(chosen, chosen)]),
    )
    return Nodes(statistics, correlations, projection[:, columns], node_of)


def _whiten_variables(statistics: Statistics) -> tuple[Floats, Ints]:
    """A map to columns of unit variance, uncorrelated within a variable, and their variables."""
    covariance, widths = statistics.covariance, np.diff(statistics.starts)
    owner = np.repeat(np.arange(len(widths)), widths)
    kept = statistics.varies & (np.diag(statistics.shared_rows) >= FEWEST_ROWS)[owner]
    projection = np.diag(kept / np.sqrt(np.where(kept, np.diag(covariance), 1.0)))
    for variable in np.flatnonzero(widths > 1).tolist():
        columns = statistics.columns(variable)
        for place, column in enumerate(columns):
            earlier, direction = projection[:, columns[:place]], projection[:, column]
            direction -= earlier @ (earlier.T @ (covariance @ direction))
            variance = direction @ covariance @ direction
            kept[column] = variance > DETERMINED
            direction *= variance**-0.5 if kept[column] else 0.0
    return projection[:, kept], owner[kept]
