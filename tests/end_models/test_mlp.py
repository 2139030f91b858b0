import numpy as np
import pytest
from scipy import sparse

from comnivore.end_models.mlp import fit_mlp

POINTS = np.random.default_rng(0).normal(size=(400, 2))
FEATURES = POINTS * [1000, 0.001] + [5000, 0]


@pytest.mark.parametrize("classes", [2, 4])
def test_it_learns_quadrants_in_any_units(classes):
    signs = (POINTS > 0).astype(int)
    y = signs[:, 0] ^ signs[:, 1] if classes == 2 else signs @ [1, 2]
    probabilities = fit_mlp(FEATURES[:300], y[:300], classes).predict(FEATURES[300:])
    assert np.allclose(probabilities.sum(axis=1), 1)
    assert np.mean(probabilities.argmax(axis=1) == y[300:]) > 0.9


def test_a_regression_comes_back_in_the_label_s_units():
    y = 1e4 + 100 * np.abs(POINTS[:, 1])
    predicted = fit_mlp(FEATURES[:300], y[:300], 0).predict(FEATURES[300:])
    assert np.abs(predicted - y[300:]).mean() < 10


def test_sparse_features_need_not_be_made_dense():
    features, y = sparse.csr_array(POINTS.clip(min=0)), (POINTS[:, 0] > 0.5).astype(int)
    assert np.mean(fit_mlp(features, y, 2).predict(features).argmax(axis=1) == y) > 0.95
