from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.simulated_graphs import exact_covariance, random_weights
from comnivore.voters.correlations import Correlations

_ENDLESS_ROWS = 1e16


@pytest.fixture(scope="session")
def ask_oracle():
    """Run a voter on a DAG's exact covariance, where independence is just d-separation."""

    def ask(voter_class, dag, observed=None, seed=0):
        covariance = exact_covariance(random_weights(dag, np.random.default_rng(seed)))
        covariance = covariance[:observed, :observed]
        size, spread = len(covariance), np.sqrt(np.diag(covariance))
        correlations = Correlations(
            covariance / np.outer(spread, spread),
            np.arange(size + 1),
            _ENDLESS_ROWS,
            np.full((size, size), _ENDLESS_ROWS),
        )
        return voter_class(min_effect=2e-6).search(SimpleNamespace(correlations=correlations))

    return ask


@pytest.fixture(scope="session")
def all_dags():
    """Every DAG on a few nodes, as an array of adjacency matrices."""

    def enumerate_dags(size):
        tails, heads = np.triu_indices(size, 1)
        choices = np.indices([3] * len(tails)).reshape(len(tails), -1).T
        graphs = np.zeros((len(choices), size, size), dtype=int)
        graphs[:, tails, heads], graphs[:, heads, tails] = choices == 1, choices == 2
        return graphs[~np.linalg.matrix_power(graphs, size).any(axis=(1, 2))]

    return enumerate_dags
