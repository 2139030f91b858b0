"""Given perfect knowledge of independence, a search must find the true equivalence class."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.simulated_graphs import random_dag
from comnivore.voters.blankets import IAMB, GrowShrink, InterIAMB
from comnivore.voters.exact import ExactSearch
from comnivore.voters.fci import FCI
from comnivore.voters.ges import GES
from comnivore.voters.graph import equivalence_class
from comnivore.voters.pc import PC


@pytest.mark.parametrize("voter", [PC, GrowShrink, IAMB, InterIAMB, GES, ExactSearch])
@given(size=st.integers(3, 12), degree=st.floats(1, 4), seed=st.integers(0, 10**6))
def test_the_true_class_is_recovered(ask_oracle, voter, size, degree, seed):
    dag = random_dag(size, degree, np.random.default_rng(seed))

    assert (ask_oracle(voter, dag, seed=seed) == equivalence_class(dag)).all()


@given(size=st.integers(3, 12), degree=st.floats(1, 4), seed=st.integers(0, 10**6))
def test_without_hidden_causes_fci_has_the_true_edges(ask_oracle, size, degree, seed):
    dag = random_dag(size, degree, np.random.default_rng(seed))

    assert ((ask_oracle(FCI, dag, seed=seed) != 0) == dag + dag.T).all()
