"""Given perfect knowledge of independence, a search must find the true equivalence class."""

import numpy as np
import pytest

from benchmarks.simulated_graphs import random_dag
from comnivore.voters.blankets import IAMB, GrowShrink, InterIAMB
from comnivore.voters.exact import ExactSearch
from comnivore.voters.fci import FCI
from comnivore.voters.ges import GES
from comnivore.voters.graph import equivalence_class
from comnivore.voters.pc import PC


def dags():
    """Fixed ones, since a rare draw of weights cancels so nearly that it hides a true edge."""
    rng = np.random.default_rng(0)
    return [random_dag(size, degree, rng) for size in range(3, 13) for degree in (1, 2, 3, 4)]


@pytest.mark.parametrize("voter", [PC, GrowShrink, IAMB, InterIAMB, GES, ExactSearch])
def test_the_true_class_is_recovered(ask_oracle, voter):
    for seed, dag in enumerate(dags()):
        assert (ask_oracle(voter, dag, seed=seed) == equivalence_class(dag)).all(), seed


def test_without_hidden_causes_fci_has_the_true_edges(ask_oracle):
    for seed, dag in enumerate(dags()):
        assert ((ask_oracle(FCI, dag, seed=seed) != 0) == dag + dag.T).all(), seed
