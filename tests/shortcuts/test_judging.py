"""Suspects are judged by the held-out predictions of any model, whoever trained it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_predict

from comnivore.end_models.task import Task
from comnivore.end_models.trials import RidgeTrials
from comnivore.shortcuts.judging import judge_suspects
from comnivore.shortcuts.nuisance import Nuisance
from comnivore.shortcuts.suspects import Suspect
from tests.helpers import training_set


@pytest.mark.parametrize(("columns", "ground"), [([0, 1], "voted"), ([0], "not relied on")])
def test_a_forest_that_sees_the_shortcut_relies_on_it_and_another_does_not(columns, ground):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=2000)
    place = y == (rng.random(2000) < 0.85)
    X = rng.normal(np.column_stack([2.2 * y, 6 * place])).astype(np.float32)
    forest = RandomForestClassifier(20, min_samples_leaf=30, random_state=0)
    held_out = cross_val_predict(forest, X[:, columns], y, method="predict_proba")
    task = Task.of(training_set(X, y), seed=0)
    suspect = Suspect.of(
        Nuisance("place", "custom", place[:, None] * 1.0, pd.Categorical(place)), task
    )
    (decision,) = judge_suspects([suspect], held_out, RidgeTrials({"X": X}, task, seed=0))
    assert decision.ground == ground
