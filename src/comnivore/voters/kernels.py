"""The compiled loops that all tests and scores share.

They stand in one file because Numba's cache notices a change only in a kernel's own file.
"""

import math
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from comnivore.arrays import Bools, Floats, Ints
from comnivore.voters.correlations import DETERMINED

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile `function` when it is first called, and keep the result on disk.

    Inlining, and doing without reference counts, halve the time of a test. The price is that a
    kernel cannot allocate arrays.
    """
    compiler = numba.njit(cache=True, nogil=True, error_model="numpy", _nrt=False, forceinline=True)
    return cast(Function, compiler(function))


@kernel
def _eliminate(work: Floats, first: int, stop: int, size: int) -> tuple[float, int]:
    """Regress columns `first` to `stop` out of later ones; return their determinant and rank."""
    determinant, rank = 1.0, 0
    for pivot in range(first, stop):
        variance = work[pivot, pivot]
        determinant *= variance
        rank += variance > DETERMINED
        for row in range(pivot + 1, size):
            slope = work[row, pivot] / variance
            for column in range(pivot + 1, row + 1):
                work[row, column] -= slope * work[column, pivot]
    return determinant, rank


@kernel
def wilks(
    matrix: Floats, starts: Ints, nodes: Ints, count: int, columns: Ints, work: Floats
) -> tuple[float, int, int, int]:
    """Wilks' lambda of the last two of `nodes[:count]` given the rest, and the three ranks.

    For two numbers that is one minus their squared partial correlation. `columns` and `work`
    are scratch space.
    """
    size = x_first = y_first = 0
    for place in range(count):
        x_first, y_first = y_first, size
        for column in range(starts[nodes[place]], starts[nodes[place] + 1]):
            columns[size] = column
            size += 1
            for earlier in range(size):
                work[size - 1, earlier] = matrix[column, columns[earlier]]
    _, given_rank = _eliminate(work, 0, x_first, size)
    width = size - y_first
    for row in range(y_first, size):
        for column in range(y_first, row + 1):
            work[row + width, column + width] = work[row, column]
    before, y_rank = _eliminate(work, size, size + width, size + width)
    _, x_rank = _eliminate(work, x_first, y_first, size)
    after, _ = _eliminate(work, y_first, size, size)
    return after / before, given_rank, x_rank, y_rank


@kernel
def dependence(
    matrix: Floats,
    starts: Ints,
    shared_rows: Floats,
    limits: tuple[float, float, float],
    nodes: Ints,
    count: int,
    columns: Ints,
    work: Floats,
) -> float:
    """Standard errors by which the last two of `nodes[:count]` are dependent beyond `limits`.

    Not positive means independent given the rest. `limits` holds the two-sided and one-sided
    normal quantiles, and the least effect.
    """
    unexplained, given_rank, x_rank, y_rank = wilks(matrix, starts, nodes, count, columns, work)
    if x_rank == 0 or y_rank == 0:
        # Nodes that determine another would seem to cut all of its edges. That is no evidence.
        return 1e-9
    x, y = nodes[count - 2], nodes[count - 1]
    rows = shared_rows[x, y]
    for place in range(count - 2):
        if shared_rows[x, nodes[place]] < rows:
            rows = shared_rows[x, nodes[place]]
    free = rows - given_rank - (x_rank + y_rank + 4) / 2
    if free <= 0 or unexplained >= 1:
        return -limits[0]
    effect = math.sqrt(1 - unexplained)
    if x_rank * y_rank == 1:
        error = 1 / math.sqrt(free)
        excess = math.log((1 + effect) ** 2 / unexplained) / 2 / error - limits[0]  # Fisher's z
    else:
        # Bartlett's chi-square, made normal by Wilson and Hilferty's cube root.
        variance = 2 / (9 * x_rank * y_rank)
        mean_square = -(free + 0.5) * math.log(unexplained) / (x_rank * y_rank)
        excess = (mean_square ** (1 / 3) - 1 + variance) / math.sqrt(variance) - limits[1]
    if excess > 0 and effect < limits[2]:
        return 1e-3 * (effect - limits[2])
    return excess


@kernel
def separate(
    matrix: Floats,
    starts: Ints,
    shared_rows: Floats,
    limits: tuple[float, float, float],
    pairs: Ints,
    eligible: Bools,
    size: int,
    scratch: Ints,
    work: Floats,
    weakest: Floats,
    separators: Ints,
) -> None:
    """For each pair, try every set of `size` candidate nodes, and record the best separator."""
    nodes, columns, usable, chosen = scratch[0], scratch[1], scratch[2], scratch[3]
    for pair in range(len(pairs)):
        count = 0
        for node in range(eligible.shape[1]):
            if eligible[pair, node]:
                usable[count] = node
                count += 1
        for place in range(size):
            chosen[place] = place
        nodes[size], nodes[size + 1] = pairs[pair, 0], pairs[pair, 1]
        more = size <= count
        while more:
            for place in range(size):
                nodes[place] = usable[chosen[place]]
            found = dependence(matrix, starts, shared_rows, limits, nodes, size + 2, columns, work)
            if found < weakest[pair]:
                weakest[pair] = found
                for place in range(size):
                    separators[pair, place] = nodes[place]
            more = _next_subset(chosen, size, count)


@kernel
def _next_subset(chosen: Ints, size: int, count: int) -> bool:
    """Advance `chosen[:size]`, rising numbers below `count`; say whether there was a next."""
    for last in range(size - 1, -1, -1):
        if chosen[last] < count - size + last:
            chosen[last] += 1
            for place in range(last + 1, size):
                chosen[place] = chosen[place - 1] + 1
            return True
    return False


@kernel
def information_gains(
    matrix: Floats, starts: Ints, nodes: Ints, columns: Ints, work: Floats, gains: Floats
) -> None:
    """Minus log lambda of `nodes[-1]` with each node put at `nodes[-2]`, given the rest.

    Only the places in `gains` that hold 0 are filled.
    """
    count = len(nodes)
    for node in range(len(gains)):
        if gains[node] == 0:
            nodes[count - 2] = node
            gains[node] = -math.log(wilks(matrix, starts, nodes, count, columns, work)[0])


@kernel
def log_determinants(starts: Ints, work: Floats, found: Floats) -> None:
    """Fill `found` for every set of nodes, given the matrix in `work[0]`. Bit 0 is the last node.

    A set starts from the residual covariance of itself less one node, so most are cheap.
    """
    size, last = work.shape[1], len(starts) - 2
    for nodes in range(1, len(found)):
        depth, node = 0, 0
        for bit in range(last + 1):
            if nodes >> bit & 1:
                depth, node = depth + 1, max(node, last - bit)
        for row in range(starts[node], size):
            for column in range(starts[node], row + 1):
                work[depth, row, column] = work[depth - 1, row, column]
        determinant, _ = _eliminate(work[depth], starts[node], starts[node + 1], size)
        found[nodes] = found[nodes & (nodes - 1)] + math.log(determinant)
