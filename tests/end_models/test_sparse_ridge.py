import numpy as np
import pytest
from scipy import sparse

from comnivore.end_models.ridge import FoldedRidge, held_out_scores
from comnivore.end_models.sparse_ridge import SparseRidge


@pytest.mark.parametrize("ridge", [0.3, 3.0])
def test_sparse_features_give_the_fit_that_dense_ones_give(ridge):
    rng = np.random.default_rng(0)
    y, folds = rng.integers(3, size=200), np.arange(200) % 5
    counts = rng.random((200, 300)) < 0.05 + 0.1 * (np.arange(300) % 3 == y[:, None])
    features = np.hstack([counts, rng.normal(size=(200, 5))], dtype=np.float32) / 6
    targets = np.eye(3, dtype=np.float32)[y]
    problem = targets, rng.uniform(0.5, 3, 200), folds
    exact = FoldedRidge.gather(features.__getitem__, *problem)
    iterated = SparseRidge(sparse.csr_array(features), *problem)
    expected, found = (
        held_out_scores(features.__getitem__, each.solve(ridge)[:, None], folds)
        for each in (exact, iterated)
    )
    np.testing.assert_allclose(found, expected, atol=0.03)
    np.testing.assert_allclose(iterated.solve_whole(ridge), exact.solve_whole(ridge), atol=0.03)


def test_a_target_that_is_constant_in_a_fold_gets_no_slopes_there():
    rng, folds = np.random.default_rng(0), np.arange(200) % 5
    counts = sparse.csr_array((rng.random((200, 50)) < 0.1).astype(np.float32))
    target = np.where(folds == 0, 3.7, -0.3)[:, None].astype(np.float32)
    solved = SparseRidge(counts, target, rng.uniform(0.5, 3, 200), folds).solve(0.03)
    np.testing.assert_allclose(solved[0, :, 0], [0] * 50 + [-0.3], atol=1e-5)
