"""The weights that `fit` takes, and the files that it writes beside the model."""

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def data(tmp_path):
    rng = np.random.default_rng(0)
    sick = rng.random(600) < 0.08
    table = pd.DataFrame({"sign": rng.normal(sick), "label": np.where(sick, "a=b", "well")})
    table.assign(cost=np.where(sick, 11.5, 1)).to_csv(tmp_path / "costs.csv", sep=";", decimal=",")
    return tmp_path / "costs.csv"


def test_a_weight_column_is_no_feature_and_equals_a_class_weight(run, data, tmp_path):
    by_row, by_class = tmp_path / "rows", tmp_path / "classes"
    fit = run("fit", data, "--weight", "cost", "--out", by_row)
    run("fit", data, "--ignore", "cost", "--class-weight", "a=b=11.5", "--out", by_class)
    assert "Columns used most: 'sign' (100%)." in fit.out
    predicted = run("predict", by_row, data).csv
    pd.testing.assert_frame_equal(predicted, run("predict", by_class, data).csv)
    assert (predicted["prediction"] == "a=b").mean() > 0.2


def test_the_lists_of_rows_stay_out_of_the_folder(run, data, tmp_path):
    model, page, doubts = tmp_path / "model", tmp_path / "page.html", tmp_path / "doubts.csv"
    table = pd.read_csv(data, sep=";", decimal=",")
    table.loc[4, ["label", "cost"]] = "a=b", 1
    table.to_csv(data, index=False)
    run("fit", data, "--out", model, "--report", page, "--mislabelled", doubts)
    assert pd.read_csv(doubts).iloc[:, :3].to_numpy().tolist() == [[5, "a=b", "well"]]
    assert 'download="mislabelled.csv"' in page.read_text()
    assert sorted(path.suffix for path in model.iterdir()) == [".html", ".json", ".safetensors"]
    assert not (tmp_path / "model-report.html").exists()


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (["--report", "costs.csv"], "is not a training report"),
        (["--report", "model/full.html"], "out of the model's folder"),
        (["--mislabelled", "model/doubts.csv"], "out of the model's folder"),
        (["--mislabelled", "costs.csv"], "part of the input"),
        (["--mislabelled", "x.csv", "--weights", "x.csv"], "two outputs"),
        (["--weights", "cost"], "use --weight cost"),
        (["--weight", "price"], "no column 'price'"),
        (["--class-weight", "well"], "CLASS=NUMBER"),
        (["--class-weight", "ill=2"], "the classes are 'a=b', 'well'"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(
    refusal, data, monkeypatch, options, named
):
    monkeypatch.chdir(data.parent)
    assert named in refusal("fit", data, "--out", "model", *options)
    assert list(data.parent.iterdir()) == [data]
