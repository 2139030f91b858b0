import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated_graphs import simulate
from comnivore.voters.exact import ExactSearch
from comnivore.voters.graph import as_sets, equivalence_class, members
from comnivore.voters.voting import collect_votes


def bic(frame, node, parents):
    """Straight from the rows, with a category as its indicators."""
    targets = pd.get_dummies(frame.iloc[:, [node]], drop_first=True).to_numpy(float)
    blocks = [pd.get_dummies(frame.iloc[:, [p]], drop_first=True) for p in members(parents)]
    design = np.column_stack([np.ones(len(frame)), *blocks]).astype(float)
    residuals = targets - design @ np.linalg.lstsq(design, targets)[0]
    parameters = targets.shape[1] * (design.shape[1] - 1)
    fit = np.linalg.slogdet(residuals.T @ residuals)[1]
    return len(frame) * fit + parameters * np.log(len(frame))


@pytest.mark.parametrize("categorical", [False, True])
@pytest.mark.parametrize("size", [2, 3, 4, 5])
def test_the_search_equals_brute_force(all_dags, size, categorical):
    dags = all_dags(size)
    parent_sets = np.reshape(as_sets(dags.mT.reshape(-1, size) > 0), (-1, size))
    for seed in range(3):
        frame = simulate(size, 150, degree=2.5, linear=False, hidden=1, seed=seed).frame
        if categorical:
            frame["x1"] = pd.qcut(frame["x1"], 3)
        scores = np.array(
            [[bic(frame, n, s & ~(1 << n)) for s in range(2**size)] for n in range(size)]
        )
        best = dags[scores[np.arange(size), parent_sets].sum(axis=1).argmin()]

        [vote] = collect_votes(frame, [ExactSearch(min_effect=0)])
        assert (vote.marks == equivalence_class(best)).all()
