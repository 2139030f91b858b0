import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

from comnivore.data.groups import cross_groups
from comnivore.evaluation.intervals import wilson_interval
from comnivore.evaluation.scores import score


@given(st.integers(0, 300), st.integers(1, 300))
def test_wilson_interval_matches_scipy(correct, wrong):
    expected = binomtest(correct, correct + wrong).proportion_ci(method="wilson")
    assert wilson_interval(correct, correct + wrong) == pytest.approx(expected, abs=1e-6)


@given(st.integers(0, 1000), st.integers(3, 5))
def test_auroc_matches_scikit_learn_despite_ties(seed, count):
    rng = np.random.default_rng(seed)
    y = np.arange(40) % count
    votes = rng.integers(1, 4, (40, count))
    probabilities = votes / votes.sum(axis=1, keepdims=True)
    result = score(y, probabilities, list("abcde"[:count]))
    assert result.auroc == pytest.approx(roc_auc_score(y, probabilities, multi_class="ovr"))


def test_groups_their_worst_and_a_mix():
    y = np.array([0, 0, 0, 0, 1, 1])
    groups = cross_groups(pd.DataFrame({"label": y, "place": [1, 1, 1, None, 2, 2]}))
    result = score(y, np.eye(2)[[0, 0, 0, 1, 1, 0]], ["0", "1"], groups)

    assert result.overall.value == pytest.approx(4 / 6)
    assert result.groups["rows"].tolist() == [3, 1, 2]
    assert (result.worst_group.name, result.worst_group.value) == ("label=0, place=(missing)", 0)
    mix = pd.Series({"label=0, place=1": 3, "label=1, place=2": 1, "never scored": 9})
    assert result.under_mix(mix) == pytest.approx(3.5 / 4)
    assert json.loads(json.dumps(result.to_dict()))["overall"]["rows"] == 6


def test_rows_of_an_unseen_class_are_errors():
    result = score(np.array([0, 1, 2, 2]), np.eye(2)[[0, 1, 0, 1]], ["cat", "dog", "fox"])
    assert result.overall.value == 0.5
    assert result.unseen_classes == ("fox",)
    assert result.worst_group.name == "fox"


def test_one_class_has_no_auroc():
    assert score(np.zeros(3, dtype=int), np.eye(2)[[0, 0, 1]], ["a", "b"]).auroc is None


def test_regression_is_worst_where_the_error_is_largest():
    groups = pd.Categorical(["calm", "calm", "wild", "wild"])
    result = score(np.zeros(4), np.array([1.0, -1.0, 3.0, -3.0]), (), groups)
    assert result.overall.value == pytest.approx(np.sqrt(5))
    assert (result.worst_group.name, result.worst_group.value) == ("wild", 3)
    assert result.under_mix(pd.Series({"calm": 1, "wild": 1})) == pytest.approx(np.sqrt(5))


def test_rmse_interval_covers_the_truth():
    errors = np.random.default_rng(0).normal(0, 2, 100_000)
    groups = pd.Categorical(np.arange(len(errors)) % 500)
    table = score(np.zeros(len(errors)), errors, (), groups).groups
    assert 0.92 < ((table["low"] < 2) & (table["high"] > 2)).mean() < 0.98
