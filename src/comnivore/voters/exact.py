"""The DAG of the best score, by dynamic programming over sets (Silander and Myllymäki, 2006)."""

from dataclasses import dataclass

import numpy as np

from comnivore.arrays import Bools, Floats, Ints
from comnivore.voters.budget import require_at_most, require_more_rows_than_columns
from comnivore.voters.correlations import Correlations, Nodes
from comnivore.voters.graph import as_matrix, equivalence_class, members
from comnivore.voters.kernels import kernel, log_determinants
from comnivore.voters.score import ScoreSettings
from comnivore.voters.vote import Marks


@dataclass(frozen=True, kw_only=True)
class ExactSearch(ScoreSettings):
    """The equivalence class that no other beats. Each further variable doubles time and memory."""

    name: str = "exact"
    max_variables: int = 20

    def search(self, nodes: Nodes) -> Marks:
        correlations = nodes.correlations
        require_at_most(self.max_variables, correlations.size)
        require_more_rows_than_columns(correlations)
        return equivalence_class(best_dag(correlations, self.edge_prices(correlations)))


def best_dag(correlations: Correlations, prices: Floats) -> Bools:
    """The adjacency matrix with the least sum of log residual variances and edge prices."""
    size = correlations.size
    # Reversed, so that node i is bit i of a set.
    matrix, starts = correlations.matrix[::-1, ::-1], np.cumsum([0, *correlations.widths[::-1]])
    determinants = np.zeros(2**size)
    log_determinants(starts, np.repeat(matrix[None], size + 1, axis=0), determinants)
    costs = np.empty((size, 2 ** (size - 1)))
    for node in range(size):
        _least_costs(determinants, prices[node], node, costs[node])
    sinks = np.zeros(2**size, dtype=np.int8)
    _best_sinks(costs, np.zeros(2**size), sinks)

    parents, left = [0] * size, 2**size - 1
    while left:
        sink = int(sinks[left])
        left ^= 1 << sink
        parents[sink] = _best_parents(costs[sink], sink, left)
    return as_matrix(parents).T


def _best_parents(costs: Floats, node: int, allowed: int) -> int:
    """Drop every allowed node without which the least cost stays the same."""
    least = costs[_index(allowed, node)]
    for other in members(allowed):
        if costs[_index(allowed ^ 1 << other, node)] == least:
            allowed ^= 1 << other
    return allowed


@kernel
def _index(nodes: int, without: int) -> int:
    """The place of a set among those that lack the node `without`."""
    return nodes >> (without + 1) << without | nodes & ((1 << without) - 1)


@kernel
def _least_costs(determinants: Floats, prices: Floats, node: int, costs: Floats) -> None:
    """For each set of the other nodes, the cost of `node` with its best parents from that set."""
    costs[0] = 0.0
    for bit in range(len(prices) - 1):
        for index in range(1 << bit):
            costs[index | 1 << bit] = costs[index] + prices[bit + (bit >= node)]
    for nodes in range(len(determinants)):
        if not nodes >> node & 1:
            costs[_index(nodes, node)] += determinants[nodes | 1 << node] - determinants[nodes]
    for bit in range(len(prices) - 1):
        for first in range(0, len(costs), 2 << bit):
            for index in range(first, first + (1 << bit)):
                costs[index + (1 << bit)] = min(costs[index + (1 << bit)], costs[index])


@kernel
def _best_sinks(costs: Floats, totals: Floats, sinks: Ints) -> None:
    """For each set, the least total cost of a DAG on it, and a childless node of that DAG."""
    for nodes in range(1, len(totals)):
        least = np.inf
        for node in range(len(costs)):
            if nodes >> node & 1:
                total = totals[nodes ^ 1 << node] + costs[node, _index(nodes, node)]
                if total < least:
                    least, sinks[nodes] = total, node
        totals[nodes] = least
