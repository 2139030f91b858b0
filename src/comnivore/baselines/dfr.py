"""DFR (Kirichenko, Izmailov and Wilson, 2023): a sparse head on balanced validation rows."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from comnivore.arrays import Floats, Ints
from comnivore.baselines.heads import linear_model
from comnivore.baselines.rows import ScaledRows
from comnivore.baselines.tuning import Fitted, Setting, grid
from comnivore.features.candidate_sets import Features

SETTINGS = grid(C=(0.01, 0.02, 0.03, 0.07, 0.1, 0.3, 0.7, 1, 3, 10))
SUBSETS = 20


def train_dfr(
    rows: ScaledRows, settings: Sequence[Setting], seed: int, subsets: int = 1
) -> list[Fitted]:
    """Average L1 logistic regressions over subsets in which every group has the same size."""
    rng = np.random.default_rng(seed)
    members = [np.flatnonzero(rows.groups == group) for group in range(len(rows.group_sizes))]
    width = rows.features.shape[1]
    totals = np.zeros((len(settings), width + 1, rows.classes))
    for _ in range(subsets):
        drawn = np.concatenate([rng.permutation(m)[: rows.group_sizes.min()] for m in members])
        # The grid is for features of unit variance, and these rows have unit length.
        features = rows.features[drawn] * np.sqrt(width)
        for total, setting in zip(totals, settings, strict=True):
            total += _one_against_rest(features, rows.y[drawn], rows.classes, setting["C"], seed)
    shares = np.full(len(members), 1 / len(members))
    return [
        Fitted(linear_model(mean[:-1] * np.sqrt(width), mean[-1]), shares)
        for mean in totals / subsets
    ]


def _one_against_rest(features: Features, y: Ints, classes: int, c: float, seed: int) -> Floats:
    """Weights of shape (d + 1, classes); the last row is the intercept."""
    weights = np.zeros((features.shape[1] + 1, classes))
    present = np.unique(y)
    if len(present) > 1:
        for k in present[1:] if classes == 2 else present:
            head = LogisticRegression(C=c, l1_ratio=1, solver="liblinear", tol=1e-3)
            head.set_params(random_state=seed).fit(features, y == k)
            weights[:, k] = np.append(head.coef_, head.intercept_)
    return weights
