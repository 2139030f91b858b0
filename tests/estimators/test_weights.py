"""`sample_weight` and `class_weight`."""

import numpy as np
import pandas as pd
import pytest

from comnivore import ComnivoreClassifier, ComnivoreRegressor, InputError
from comnivore.errors import NoEffectWarning


def rare(rows=2000, seed=0):
    rng = np.random.default_rng(seed)
    y = (rng.random(rows) < 0.05).astype(int)
    return pd.DataFrame({"sign": rng.normal(y), "noise": rng.normal(size=rows)}), y


def recalls(model):
    return model.evaluate(*rare(seed=1)).classes["value"].to_numpy()


@pytest.mark.parametrize("method", ["auto", "erm"])
def test_a_missed_rare_class_is_named_first_and_balancing_finds_it(method):
    plain = ComnivoreClassifier(method).fit(*rare())
    assert recalls(plain)[1] < 0.1
    assert "of the rare class '1'" in plain.summary_.lines()[1]
    assert "--class-weight balanced" in plain.summary_.lines()[1]
    assert plain.summary_.mislabelled.empty
    assert "of the rare class" in plain.summary_.shareable().to_html()

    balanced = ComnivoreClassifier(method, class_weight="balanced").fit(*rare())
    assert recalls(balanced).min() > 0.6
    assert balanced.summary_.warnings == []


def test_too_light_a_class_weight_gets_other_advice():
    (warning,) = ComnivoreClassifier(class_weight={1: 2}).fit(*rare()).summary_.warnings
    assert "--class-weight CLASS=N" in warning


def test_a_class_weight_is_a_weight_on_its_rows():
    X, y = rare()
    by_class = ComnivoreClassifier("erm", class_weight={1: 16}).fit(X, y)
    by_row = ComnivoreClassifier("erm").fit(X, y, sample_weight=np.where(y, 4, 0.25))
    np.testing.assert_allclose(by_class.predict_proba(X), by_row.predict_proba(X), atol=1e-6)


@pytest.mark.parametrize(("rows", "shape"), [(80, np.positive), (1000, np.sign)])
def test_the_ridge_and_the_trees_follow_the_heavy_rows(rows, shape):
    """Two halves of the rows have opposite slopes. A step is a job for trees."""
    X = pd.DataFrame(
        {"x": np.random.default_rng(0).normal(size=rows), "c": ["a", "b"] * (rows // 2)}
    )
    first = np.arange(rows) < rows / 2
    y = np.where(first, 1, -1) * shape(X["x"])
    for heavy, sign in ((first, 1), (~first, -1)):
        model = ComnivoreRegressor("erm").fit(X, y, sample_weight=np.where(heavy, 99, 1))
        assert np.abs(model.predict(X) - sign * shape(X["x"])).mean() < 0.1
    assert ("trees" in model.summary_.tried["candidate"][0]) == (shape is np.sign)


def test_a_weight_of_zero_leaves_the_row_out():
    X, y = rare(300)
    y[:20], kept = 7, np.arange(300) >= 20
    model = ComnivoreClassifier().fit(X, y, sample_weight=kept)
    without = ComnivoreClassifier().fit(X[kept], y[kept])
    assert model.classes_.tolist() == [0, 1]
    assert model.classes_.dtype == y.dtype
    np.testing.assert_array_equal(model.predict_proba(X), without.predict_proba(X))
    assert "Left out 20 of 300 rows, which have a weight of zero." in str(model.summary_)
    assert model.weights_["row"][0] == 21


def test_weights_multiply_those_that_balance_a_shortcut():
    rng, y = np.random.default_rng(0), (np.arange(800) % 4 == 0).astype(int)
    side, given = y ^ (rng.random(800) < 0.1), rng.uniform(1, 3, 800)
    X = rng.normal(size=(800, 80)) + np.repeat(np.c_[y, side], 40, axis=1)

    def weights(class_weight=None, sample_weight=None):
        model = ComnivoreClassifier(class_weight=class_weight)
        return model.fit(X, y, sample_weight, nuisance=side).weights_["weight"]

    plain = weights()
    product = plain * given
    np.testing.assert_allclose(weights(sample_weight=given), product / product.mean())
    # The classes are even already, and must not be tilted twice.
    np.testing.assert_allclose(weights("balanced"), plain)
    np.testing.assert_allclose(np.bincount(y, weights({1: 9})), [200, 600])


def test_other_methods_say_that_weights_have_no_effect():
    X, y = rare(200)
    model = ComnivoreClassifier("groupdro", class_weight="balanced")
    with pytest.warns(NoEffectWarning) as caught:
        model.fit(X, y, sample_weight=1 + y, environments=np.arange(200) % 2)
    assert [str(each.message).split()[2] for each in caught] == ["weight", "class_weight"]


@pytest.mark.parametrize(
    ("class_weight", "last", "named"),
    [
        (None, -1, "is -1 in row 60"),
        (None, None, "is empty in row 60"),
        (None, np.inf, "is inf in row 60"),
        (None, "heavy", "'heavy'"),
        ("even", 1, "'balanced' or a mapping"),
        ({2: 1}, 1, "the classes are '0', '1'"),
        ({1: 0}, 1, "must be a number above zero"),
    ],
)
def test_a_bad_weight_is_named(class_weight, last, named):
    with pytest.raises(InputError, match=named):
        ComnivoreClassifier(class_weight=class_weight).fit(*rare(60), [1] * 59 + [last])


def test_a_regression_has_no_class_weights():
    X, _ = rare(60)
    with pytest.raises(InputError, match="no classes to weight"):
        ComnivoreRegressor(class_weight="balanced").fit(X, X["sign"])
