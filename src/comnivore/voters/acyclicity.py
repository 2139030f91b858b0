"""What the two NOTEARS voters share: a smooth measure of cycles, and a graph from weights."""

import numpy as np
from scipy.linalg import expm

from comnivore.arrays import Bools, Floats
from comnivore.voters.budget import require_at_most, require_more_rows_than_columns
from comnivore.voters.correlations import Correlations
from comnivore.voters.graph import as_matrix, reachable

_MOST_COLUMNS = 64


class Acyclicity:
    """Reads squared weights between columns, [i, j] from i to j, as a graph between nodes."""

    def __init__(self, correlations: Correlations) -> None:
        require_at_most(_MOST_COLUMNS, len(correlations.matrix), "columns")
        require_more_rows_than_columns(correlations)
        self._member = np.repeat(np.eye(correlations.size), correlations.widths, axis=0)
        self.allowed: Bools = self._member @ self._member.T == 0
        """The pairs of columns that belong to different nodes."""

    def measure(self, squares: Floats) -> tuple[float, Floats]:
        """trace(exp(A)) - d, which is 0 just where there is no cycle, and its gradient."""
        paths = expm(self._between_nodes(squares))
        return float(paths.trace()) - len(paths), self._member @ paths.T @ self._member.T

    def dag(self, squares: Floats, threshold: float) -> Bools:
        """The edges heavier than `threshold`, less any that would close a cycle of heavier ones."""
        weights = np.sqrt(self._between_nodes(squares))
        edges = np.argwhere(weights > threshold).tolist()
        children = [0] * len(weights)
        for tail, head in sorted(edges, key=lambda edge: -weights[edge[0], edge[1]]):
            if not reachable(head, children) >> tail & 1:
                children[tail] |= 1 << head
        return as_matrix(children)

    def _between_nodes(self, squares: Floats) -> Floats:
        return self._member.T @ squares @ self._member
