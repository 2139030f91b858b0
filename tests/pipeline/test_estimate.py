"""The held-out figure stays honest where rows belong together, or come from few sources."""

import re

import numpy as np
import pandas as pd
import pytest

from benchmarks.estimate import KINDS, patients
from comnivore import ComnivoreClassifier, ComnivoreRegressor


@pytest.mark.parametrize("kind", KINDS)
def test_labels_of_pure_noise_are_no_better_than_guessing(kind):
    summary = ComnivoreClassifier().fit(*kind(np.random.default_rng(0), 600)).summary_
    assert summary.lines()[0].startswith("No better than guessing.")
    assert summary.ours.overall.low < 0.5 < summary.ours.overall.high


@pytest.mark.parametrize(
    ("name", "spell"), [("patient_id", int), ("SubjectID", str), ("ref", "r{}".format)]
)
def test_a_column_of_identifiers_makes_units(name, spell):
    X, y = patients(np.random.default_rng(0), 600)
    X[name] = X.pop("patient_id").map(spell)
    said = str(ComnivoreClassifier().fit(X[[name, "c0", "pulse"]], y).summary_)
    assert said.startswith("No better than guessing.")
    assert f"share a value in {name!r} were held out together" in said


def test_a_shop_s_number_stays_a_feature():
    rng = np.random.default_rng(0)
    shop = rng.integers(60, size=2400)
    X = pd.DataFrame({"store_id": [f"s{each}" for each in shop], "x": rng.normal(size=2400)})
    y = rng.normal(rng.normal(size=60)[shop] + X["x"])
    model = ComnivoreRegressor().fit(X, y)
    assert "held out together" not in str(model.summary_)
    assert model.summary_.ours.overall.value < 1.1


@pytest.mark.parametrize("name", ["hospital", "admitted"])
def test_holding_out_by_source_or_by_date_is_reported(name):
    rng, stretch = np.random.default_rng(0), np.repeat(np.arange(5), 300)
    X = pd.DataFrame(rng.normal(size=(1500, 5)) + 6 * np.eye(5)[stretch]).add_prefix("c")
    y = rng.normal(np.array([2, -2, 2, -2, 0])[stretch]) > 0
    X[name] = pd.date_range("2020", periods=1500) if name == "admitted" else stretch
    said = str(ComnivoreClassifier("erm").fit(X, y).summary_)
    apart, mixed = re.search(rf"'{name}' held out whole.* of ([\d.]+)%.* ([\d.]+)%", said).groups()
    assert float(apart) < 65 < 80 < float(mixed)
