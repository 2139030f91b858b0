from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import contingency

from comnivore.end_models.task import Task
from comnivore.features.statistics import cramers_v
from comnivore.shortcuts.groups import balancing_weights
from tests.helpers import training_set


def task_of(label, units=None):
    rows = np.arange(len(label))
    return Task.of(
        replace(training_set(rows[:, None] * 1.0, label), units=rows if units is None else units), 0
    )


def test_a_unit_s_many_rows_count_for_less_in_its_group():
    label, units = np.arange(200) % 2, np.arange(200)
    units[0:18:2] = 0
    sides = SimpleNamespace(sides=pd.Categorical(label))
    weights = balancing_weights(task_of(label, units), [sides])
    np.testing.assert_allclose(weights[20] / weights[0], 3)


def tied_to(label, rng):
    return np.where(rng.random(len(label)) < 0.6, label, rng.integers(3, size=len(label)))


@given(st.integers(0, 2**32 - 1), st.integers(1, 2))
def test_weights_make_the_label_independent_of_each_nuisance(seed, count):
    rng = np.random.default_rng(seed)
    label = rng.choice(3, 5000, p=[0.5, 0.3, 0.2])
    nuisances = [tied_to(label, rng) for _ in range(count)]
    weights = balancing_weights(
        task_of(label), [SimpleNamespace(sides=pd.Categorical(n)) for n in nuisances]
    )
    for nuisance in nuisances:
        shares = pd.crosstab(nuisance, label, weights, aggfunc="sum", normalize="index")
        np.testing.assert_allclose(shares, 1 / 3, atol=0.02)


@given(st.integers(0, 2**32 - 1))
def test_cramers_v_agrees_with_scipy_and_ignores_empty_lines(seed):
    rng = np.random.default_rng(seed)
    label = rng.integers(4, size=500)
    counts = pd.crosstab(label, tied_to(label, rng) % 3).to_numpy()
    np.testing.assert_allclose(cramers_v(np.pad(counts, 1)), contingency.association(counts))
