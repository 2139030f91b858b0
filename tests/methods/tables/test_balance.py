import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import contingency

from comnivore.methods.tables.balance import association, balancing_weights, levels_of


def tied_to(label, rng):
    return np.where(rng.random(len(label)) < 0.6, label, rng.integers(3, size=len(label)))


@given(st.integers(0, 2**32 - 1), st.integers(1, 2), st.booleans())
def test_weights_make_the_label_independent_of_each_nuisance(seed, count, even):
    rng = np.random.default_rng(seed)
    label = rng.choice(3, 5000, p=[0.5, 0.3, 0.2])
    nuisances = [tied_to(label, rng) for _ in range(count)]
    weights = balancing_weights(label, nuisances, even)
    wanted = np.full(3, 1 / 3) if even else np.bincount(label) / len(label)
    for nuisance in nuisances:
        shares = pd.crosstab(nuisance, label, weights, aggfunc="sum", normalize="index")
        np.testing.assert_allclose(shares, np.tile(wanted, (3, 1)), atol=0.02)


def test_association_is_cramer_s_v():
    rng = np.random.default_rng(0)
    label = rng.integers(3, size=500)
    nuisance = tied_to(label, rng)
    expected = contingency.association(pd.crosstab(label, nuisance))
    np.testing.assert_allclose(association(label, nuisance), expected)


def test_many_numbers_fall_into_bands_of_equal_size():
    assert levels_of(pd.Series(np.arange(100.0))).value_counts().tolist() == [20] * 5
