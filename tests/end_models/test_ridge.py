import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge

from comnivore.end_models import ridge
from comnivore.end_models.ridge import FoldedRidge, held_out_scores

seeds = st.integers(0, 1000)


def sample(seed, rows=120):
    rng = np.random.default_rng(seed)
    target, nuisance = rng.normal(size=(2, rows, 1))
    features = np.hstack([target, nuisance]) @ rng.normal(size=(2, 6)) + rng.normal(size=(rows, 6))
    return features, target, rng.uniform(0.2, 3, rows), np.arange(rows) % 4


@given(seeds, st.floats(0.1, 100))
def test_held_out_scores_are_those_of_a_weighted_ridge_on_the_other_folds(seed, strength):
    features, target, weights, folds = sample(seed)
    folded = FoldedRidge.gather(features.__getitem__, target, weights, folds)
    (scores,) = held_out_scores(features.__getitem__, folded.solve(strength)[:, None], folds)
    for fold in range(4):
        seen = folds != fold
        alpha = strength / folded.effective_rows * weights[seen].sum()
        peer = Ridge(alpha).fit(features[seen], target[seen, 0], weights[seen])
        np.testing.assert_allclose(scores[~seen, 0], peer.predict(features[~seen]), atol=1e-3)


def test_the_size_of_the_blocks_changes_nothing(monkeypatch):
    features, *rest = sample(0)
    whole = FoldedRidge.gather(features.__getitem__, *rest).solve(1.0)
    monkeypatch.setattr(ridge, "BLOCK_ROWS", 7)
    blocked = FoldedRidge.gather(features.__getitem__, *rest).solve(1.0)
    np.testing.assert_allclose(blocked, whole, atol=1e-4)
