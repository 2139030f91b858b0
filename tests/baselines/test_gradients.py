"""The hand-written gradients, against finite differences of the papers' objectives."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from comnivore.baselines.invariance import irm_gradient, rex_gradient
from comnivore.baselines.losses import loss_of

AVERAGING = np.kron(np.eye(3), np.full(4, 1 / 4))


def mean_risk(outputs, y):
    return loss_of(outputs, y).values.mean()


def irm_penalty(outputs, y):
    slopes = (loss_of(outputs * 1.0001, y).values - loss_of(outputs * 0.9999, y).values) / 0.0002
    return slopes.reshape(3, 2, 2).mean(axis=1).prod(axis=1).mean()


def rex_penalty(outputs, y):
    return np.var(loss_of(outputs, y).values @ AVERAGING.T)


@pytest.mark.parametrize(
    ("objective", "gradient"),
    [
        (mean_risk, lambda loss, _: loss.gradient / 12),
        (irm_penalty, irm_gradient),
        (rex_penalty, rex_gradient),
    ],
)
@given(seed=st.integers(0, 1000), outputs=st.integers(1, 4))
def test_gradient(objective, gradient, seed, outputs):
    rng = np.random.default_rng(seed)
    point, direction = rng.normal(size=(2, 1, outputs, 12))
    y = rng.integers(outputs, size=12) if outputs > 1 else rng.normal(size=12)
    rise = objective(point + 1e-4 * direction, y) - objective(point - 1e-4 * direction, y)
    slope = (gradient(loss_of(point, y), AVERAGING) * direction).sum()
    assert slope == pytest.approx(rise / 2e-4, rel=1e-3, abs=1e-5)
