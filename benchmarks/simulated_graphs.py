"""Random causal graphs, and tables drawn from them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from comnivore.voters.vote import Mark

_SHAPES = (
    lambda x: 1.5 * np.tanh(1.5 * x),
    lambda x: 1.4 * np.sin(1.3 * x),
    lambda x: 1.6 * np.maximum(x, 0),
    lambda x: 0.7 * x + 0.9 * np.abs(x),
)


@dataclass(frozen=True)
class Simulation:
    frame: pd.DataFrame
    adjacency: np.ndarray
    """The true DAG among the observed variables: [i, j] = 1 means i -> j."""
    environments: np.ndarray | None


def random_dag(size, degree, rng):
    """A DAG in which a node has `degree` neighbours on average, with its nodes in random order."""
    dag = np.triu(rng.random((size, size)) < degree / max(size - 1, 1), k=1)
    order = rng.permutation(size)
    return dag[np.ix_(order, order)].astype(int)


def random_weights(dag, rng):
    return dag * rng.uniform(0.4, 1.0, dag.shape) * rng.choice([-1, 1], dag.shape)


def exact_covariance(weights):
    """The covariance of the linear model with these weights and noise of unit variance."""
    mixing = np.linalg.inv(np.eye(len(weights)) - weights)
    return mixing.T @ mixing


def simulate(
    size, rows, *, degree=2.0, linear=True, gaussian=True, hidden=0, environments=1, seed=0
):
    """Draw a DAG and `rows` rows for each environment.

    Each hidden cause acts on two observed variables. Environments share the graph and its
    weights, and differ in the scale of each variable's noise.
    """
    rng = np.random.default_rng(seed)
    dag = np.zeros((size + hidden, size + hidden), dtype=int)
    dag[:size, :size] = random_dag(size, degree, rng)
    for cause in range(size, size + hidden):
        dag[cause, rng.choice(size, 2, replace=False)] = 1
    weights = random_weights(dag, rng)
    environment = np.repeat(np.arange(environments), rows)
    scales = rng.uniform(0.6, 1.2, (environments, len(dag)))[environment]
    values = scales * np.column_stack([_noise(len(environment), gaussian, rng) for _ in dag])
    for node in _causal_order(dag):
        for parent in np.flatnonzero(dag[:, node]):
            cause = (values[:, parent] - values[:, parent].mean()) / values[:, parent].std()
            effect = cause if linear else _SHAPES[rng.integers(len(_SHAPES))](cause)
            values[:, node] += weights[parent, node] * effect
    frame = pd.DataFrame(values[:, :size], columns=[f"x{node}" for node in range(size)])
    return Simulation(frame, dag[:size, :size], environment if environments > 1 else None)


def dense_table(size, rows, seed=0):
    """Columns like the nodes of an embedding: a few shared factors, noise, and a binary label."""
    rng = np.random.default_rng(seed)
    factors = rng.normal(size=(rows, max(size // 4, 1)))
    values = factors @ rng.normal(size=(factors.shape[1], size)) + rng.normal(size=(rows, size))
    values[:, -1] = values[:, -1] > 0
    return pd.DataFrame(values, columns=[f"x{node}" for node in range(size)])


def adjacency_from_marks(marks):
    """[i, j] is true where the edge may run from i to j: there is no arrowhead at i."""
    return (marks != Mark.NONE) & (marks.T != Mark.ARROW)


def pair_errors(marks, true_marks):
    """The structural Hamming distance: pairs whose edge is missing, extra or directed otherwise."""
    wrong = adjacency_from_marks(marks) != adjacency_from_marks(true_marks)
    wrong |= (marks != 0) != (true_marks != 0)
    return int(np.triu(wrong | wrong.T).sum())


def _noise(rows, gaussian, rng):
    if gaussian:
        return rng.normal(size=rows)
    kinds = rng.exponential(size=rows), rng.uniform(size=rows), rng.laplace(size=rows)
    noise = kinds[rng.integers(len(kinds))]
    return (noise - noise.mean()) / noise.std()


def _causal_order(dag):
    """A node has more ancestors than any of its ancestors has."""
    reaches = np.linalg.matrix_power(dag.astype(bool) | np.eye(len(dag), dtype=bool), len(dag))
    return np.argsort(reaches.sum(axis=0), kind="stable")
