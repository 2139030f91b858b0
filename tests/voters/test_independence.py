import numpy as np
import pandas as pd
import pytest
from scipy import stats

from comnivore.errors import InputError
from comnivore.voters.correlations import choose_nodes
from comnivore.voters.independence import IndependenceSettings, IndependenceTest
from comnivore.voters.statistics import gather_statistics


def dependence(x, y, given, **settings):
    nodes = choose_nodes(gather_statistics(pd.DataFrame({"x": x, "y": y, "given": given})).pooled)
    test = IndependenceTest(nodes.correlations, IndependenceSettings(**settings))
    return test.dependence(*nodes.node_of[:2], nodes.node_of[2:])


def test_two_numbers_get_fishers_z():
    x, noise, given = np.random.default_rng(0).normal(size=(3, 200))
    y = 0.3 * x + given + noise
    precision = np.linalg.inv(np.cov([x, y, given]))
    partial = abs(precision[0, 1]) / np.sqrt(precision[0, 0] * precision[1, 1])

    expected = np.arctanh(partial) * np.sqrt(200 - 4) - stats.norm.isf(0.025)
    assert dependence(x, y, given, alpha=0.05) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("missing", [0.0, 0.3])
def test_categories_that_are_independent_are_rejected_at_the_stated_rate(missing):
    rng = np.random.default_rng(0)
    rejected = []
    for _ in range(300):
        given = rng.integers(3, size=300)
        x = pd.Categorical(np.where(rng.random(300) < 0.3, given, rng.integers(4, size=300)))
        y = np.where(rng.random(300) < missing, np.nan, given + rng.normal(size=300))
        rejected.append(dependence(x, y, pd.Categorical(given), alpha=0.1) > 0)

    assert np.mean(rejected) == pytest.approx(0.1, abs=0.045)


def test_a_negligible_effect_does_not_count_however_many_rows_show_it():
    x, noise, given = np.random.default_rng(0).normal(size=(3, 200_000))

    assert dependence(x, 0.015 * x + noise, given, min_effect=0) > 0
    assert dependence(x, 0.015 * x + noise, given) < 0


def test_alpha_must_be_a_probability():
    with pytest.raises(InputError, match="not 5"):
        IndependenceSettings(alpha=5)
