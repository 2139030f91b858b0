import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from comnivore.end_models.calibration import calibrate


def sample(seed, scale, classes, rows=4000):
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=(rows, classes))
    logits = scale * scores + rng.normal(size=classes)
    return scores, (logits + rng.gumbel(size=logits.shape)).argmax(axis=1), softmax(logits, axis=1)


@given(st.integers(0, 1000), st.floats(0.5, 4), st.integers(2, 5))
def test_the_true_probabilities_are_recovered(seed, scale, classes):
    scores, y, truth = sample(seed, scale, classes)
    fitted = calibrate(scores, y, np.ones(len(y))).probabilities(scores)
    assert np.abs(fitted - truth).mean() < 0.02


@given(st.integers(0, 1000))
def test_probabilities_are_for_the_mix_that_the_weights_give(seed):
    scores, y, _ = sample(seed, 1.0, 3)
    weights = 1 / np.bincount(y)[y]
    fitted = calibrate(scores, y, weights).probabilities(scores)
    np.testing.assert_allclose(np.average(fitted, axis=0, weights=weights), 1 / 3, atol=1e-3)


def test_scores_that_point_the_wrong_way_are_not_read_backwards():
    scores, y, _ = sample(0, 3.0, 2)
    fitted = calibrate(-scores, y, np.ones(len(y))).probabilities(-scores)
    np.testing.assert_allclose(fitted[:, 1], y.mean(), atol=1e-3)


def test_separable_scores_give_finite_probabilities():
    y = np.arange(40) % 2
    fitted = calibrate(np.eye(2)[y], y, np.ones(40)).probabilities(np.eye(2)[y])
    assert 0.99 < fitted[0, 0] < 1
