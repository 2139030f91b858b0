"""Data that is valid but awkward goes from `fit` to `predict` and `evaluate`."""

import json

import numpy as np
import pandas as pd
import pytest

ROWS = np.arange(200)
TWO = np.where(ROWS % 2, "yes", "no")

# Labels, and environments if any.
CASES = {
    "unlabelled rows": (np.where(ROWS % 5 == 0, "", TWO), None),
    "a class with two rows": (np.where(ROWS < 2, "rare", TWO), None),
    "an environment with one class": (TWO, np.where((ROWS < 60) & (TWO == "yes"), 2, ROWS // 100)),
    "one environment": (TWO, 0 * ROWS),
    "more columns than rows": (TWO[:30], None),
    "99 to 1": (np.where(ROWS < 2, "yes", "no"), None),
    "100 classes": (np.char.add("class", (np.arange(400) % 100).astype(str)), None),
    "classes that look like other things": (np.array(["007", "7", "NA", "größer"])[ROWS % 4], None),
}


def write(path, labels, environments, width):
    rng = np.random.default_rng(0)
    codes = np.unique(labels, return_inverse=True)[1]
    X = 3 * rng.normal(size=(codes.max() + 1, width))[codes] + rng.normal(size=(len(codes), width))
    columns = {} if environments is None else {"site": environments}
    if path.suffix == ".npz":
        np.savez(path, X=X, y=labels, **columns)
    else:
        pd.DataFrame(X).add_prefix("c").assign(label=labels, **columns).to_csv(path, index=False)
    return ["--env", "site"] if columns else []


def check(run, data, labels, *options):
    model = data.with_name("model")
    run("fit", data, "--out", model, *options)
    predicted = run("predict", model, data).csv
    assert np.allclose(predicted.iloc[:, 1:].sum(axis=1), 1)
    right = (predicted["prediction"] == labels)[labels != ""].mean()
    assert right > 0.9
    assert json.loads(run("evaluate", model, data, "--json").out)["overall"]["value"] == right


@pytest.mark.parametrize("name", ["table.csv", "embeddings.npz"])
@pytest.mark.parametrize("case", CASES)
def test_the_default_method(run, tmp_path, case, name):
    labels, environments = CASES[case]
    width = 8 if name == "table.csv" and case != "more columns than rows" else 64
    check(run, tmp_path / name, labels, *write(tmp_path / name, labels, environments, width))


@pytest.mark.parametrize("method", ["irm", "groupdro", "dfr", "xrm"])
def test_baselines_with_a_rare_class_and_an_environment_of_one_class(run, tmp_path, method):
    labels = CASES["a class with two rows"][0]
    data = tmp_path / "embeddings.npz"
    options = write(data, labels, np.where(ROWS < 2, 2, ROWS // 100), 64)
    options += ["--val", data] if method == "dfr" else []
    check(run, data, labels, "--method", method, *options)
