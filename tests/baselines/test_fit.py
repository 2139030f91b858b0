import numpy as np
import pandas as pd
import pytest

from comnivore.baselines.fit import irm_layer
from comnivore.data.groups import group_means
from comnivore.errors import InputError
from comnivore.estimators.methods import fit_method
from comnivore.features.candidate_sets import encode
from comnivore.kinds.dispatch import candidate_sets
from comnivore.settings import Settings
from tests.helpers import (
    saved_and_loaded,
    training_set,
)


def birds(rows, agreement, seed):
    """A noisy true feature and a clean shortcut. Ordinary training gets 45% on the worst group."""
    rng = np.random.default_rng(seed)
    y = (rng.random(rows) < 0.35).astype(int)
    place = np.where(rng.random(rows) < agreement, y, 1 - y)
    X = rng.normal(size=(rows, 4))
    X[:, 0] += 2.2 * y
    X[:, 1:3] += 4 * place[:, None]
    return 100 + X * [0.01, 1, 100, 1], y, place


def worst_group(model):
    X, y, place = birds(4000, 0.5, seed=9)
    predicted = model.predict(training_set(X, y).rows).argmax(axis=1)
    return group_means(predicted == y, 2 * y + place).min()


@pytest.mark.parametrize("method", ["irm", "rex", "groupdro", "dfr"])
def test_baselines_with_groups_ignore_the_shortcut(method):
    (X, y, place), (X_val, y_val, place_val) = birds(1500, 0.95, 0), birds(600, 0.5, 1)
    training = training_set(X, y, nuisance=place, validation=(X_val, y_val, None, place_val))
    model, findings = fit_method(training, Settings(method=method))
    assert worst_group(model) > 0.77
    assert 10 <= len(findings.tried) <= 20
    assert findings.tried["chosen"].sum() == 1


def test_xrm_finds_the_groups_that_it_was_not_told():
    X, y, place = birds(1500, 0.95, 0)
    model, findings = fit_method(training_set(X, y), Settings(method="xrm"))
    found = pd.Series(findings.groups).str.endswith("wrong")
    assert found[place != y].mean() > 0.9
    assert found[place == y].mean() < 0.05
    assert findings.weights.mean() == pytest.approx(1)
    assert findings.held_out.shape == (1500, 2)
    assert worst_group(model) > 0.72


def shifting_sites(slopes, seed):
    """x0 causes y, and x1 is an effect whose slope depends on the site."""
    rng = np.random.default_rng(seed)
    site = np.repeat(np.arange(len(slopes)), 500)
    cause, noise, blur = rng.normal(size=(3, len(site)))
    y = cause + noise
    return np.column_stack([cause, np.array(slopes)[site] * y + blur / 2]), 50 + 10 * y, site


@pytest.mark.parametrize("method", ["irm", "rex", "groupdro"])
def test_regression_comes_back_in_the_labels_units(method):
    X, y, site = shifting_sites([1, -1], 0)
    X_new, y_new, _ = shifting_sites([0], 1)
    training = training_set(X, y, environments=site, validation=(X_new, y_new))
    model, findings = fit_method(training, Settings(method=method))
    rmse = np.sqrt(np.mean((model.predict(training.validation.rows) - y_new) ** 2))
    assert rmse < 0.95 * y_new.std()
    assert findings.tried.query("chosen")["overall"].item() == pytest.approx(rmse, rel=0.1)


@pytest.mark.parametrize("method", ["irm", "groupdro", "dfr", "xrm"])
def test_sparse_text_features_and_three_classes(method):
    y = np.arange(120) % 3
    site = np.arange(120) % 2
    texts = [f"{('cat', 'dog', 'fox')[k]} seen on day{row % 7}" for row, k in enumerate(y)]
    training = training_set(texts, y, environments=site, validation=(texts, y, site))
    model, _ = fit_method(training, Settings(method=method, encoders=("tfidf",)))
    assert (model.predict(training.rows).argmax(axis=1) == y).all()


@pytest.mark.parametrize(
    ("method", "message"),
    [("irm", "groups"), ("rex", "groups"), ("groupdro", "groups"), ("dfr", "a validation set")],
)
def test_refusals(method, message):
    X, y, _ = birds(50, 0.9, 0)
    with pytest.raises(InputError, match=f"'{method}' needs {message}"):
        fit_method(training_set(X, y), Settings(method=method))


def test_irms_hidden_layer_is_a_candidate_set_that_can_be_saved(tmp_path):
    X, y, place = birds(300, 0.8, 0)
    training = training_set(X, y, environments=place, validation=(X, y))
    layer = irm_layer(training, candidate_sets(training.rows, Settings(), training), seed=0)
    again = saved_and_loaded(tmp_path / "layer", layer)
    expected, found = (encode(training.rows, [each])["irm"] for each in (layer, again))
    assert expected.shape == (300, 64)
    np.testing.assert_array_equal(found, expected)
