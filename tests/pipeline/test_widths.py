"""An array gets the same treatment at any width, and a frame of the same numbers does too."""

import numpy as np
import pandas as pd
import pytest

from comnivore import ComnivoreClassifier, InputError

WIDTHS = pytest.mark.parametrize("width", [8, 63, 64, 65, 300])


def noise_and_labels(width, rows=1200):
    rng = np.random.default_rng(width)
    return rng.normal(size=(rows, width)), rng.integers(2, size=rows)


def held_out_accuracy(X, y, seen=600, **known):
    return ComnivoreClassifier().fit(X[:seen], y[:seen], **known).score(X[seen:], y[seen:])


@WIDTHS
def test_one_informative_column_on_a_small_scale(width):
    X, y = noise_and_labels(width)
    X[:, -1] = 1e-4 * (X[:, -1] + 5 * y)
    assert held_out_accuracy(X, y) > 0.98


def test_a_small_column_counts_beside_a_signal_that_is_spread_over_all():
    X, y = noise_and_labels(300)
    X += 0.2 * y[:, None]
    without = held_out_accuracy(X[:, :-1], y)
    X[:, -1] = 1e-4 * (X[:, -1] + 3 * y)
    assert held_out_accuracy(X, y) > without + 0.025


@WIDTHS
def test_a_rule_that_needs_trees(width):
    X, _ = noise_and_labels(width)
    assert held_out_accuracy(X, (abs(X[:, -1]) > 0.7) & (X[:, 0] < 1)) > 0.93


@WIDTHS
def test_a_column_that_moves_between_environments_is_dropped(width):
    (X, y), site = noise_and_labels(width, 1800), np.repeat([0, 1, 2], 600)
    X[:, 0] += 1.5 * y
    X[:, -1] += np.array([3, 1, -3])[site] * y
    assert held_out_accuracy(X, y, 1200, environments=site[:1200]) > 0.7


@pytest.mark.parametrize("container", [np.asarray, pd.DataFrame])
@pytest.mark.parametrize("width", [8, 63, 64])
def test_a_shortcut_that_is_spread_over_all_columns_is_found(width, container):
    X, y = noise_and_labels(width, 3000)
    agrees = np.r_[np.random.default_rng(0).random(2000) < 0.95, np.zeros(1000, bool)]
    X[:, :2] += np.column_stack([3 * y, 8 * (y == agrees)])
    mixing = np.linalg.qr(np.random.default_rng(0).normal(size=(width, width)))[0]
    assert held_out_accuracy(container(X @ mixing), y, 2000) > 0.85


@pytest.mark.parametrize("width", [20, 100])
def test_gaps_are_allowed_in_training_or_only_afterwards(width):
    X, y = noise_and_labels(width)
    X += 0.6 * y[:, None]
    gappy = np.where(np.random.default_rng(0).random(X.shape) < 0.02, np.nan, X)
    assert held_out_accuracy(gappy, y) > 0.85
    model = ComnivoreClassifier().fit(X, y)
    assert model.score(gappy, y) > 0.85
    with pytest.raises(InputError, match=r"Row 2 .* all NaN"):
        model.predict(np.vstack([X[0], np.full(width, np.nan)]))


@pytest.mark.parametrize("width", [3, 100])
@pytest.mark.parametrize("method", ["auto", "erm", "groupdro"])
def test_a_column_that_is_avoided_is_not_read(width, method):
    X, y = noise_and_labels(width, 300)
    X += y[:, None]
    model = ComnivoreClassifier(method, avoid="x1").fit(X, y, environments=np.arange(300) % 2)
    np.testing.assert_array_equal(
        model.predict_proba(X), model.predict_proba(X + 9 * np.eye(width)[1])
    )
