"""Each kind of data, from files to predictions."""

import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest

import comnivore
from comnivore.estimators import predictor


def accuracy(run, model, data):
    return json.loads(run("evaluate", model, data, "--json").out)["overall"]["value"]


def test_the_demo_beats_ordinary_training_and_its_suggestions_run(run, refusal, tmp_path):
    out = run("demo", "--out", tmp_path / "my demo").out
    ordinary, ours = map(
        float, re.findall(r"(?m)^ (?:ordinary training|Comnivore) +([\d.]+)%", out)
    )
    assert ours > 85
    assert ordinary < ours - 20
    evaluate, predict, _ = (shlex.split(line) for line in re.findall(r"(?m)^  comnivore (.*)", out))
    assert "colour=red" in run(*evaluate).out
    assert len(run(*predict).csv) == 497
    assert "not an earlier demo" in refusal("demo", "--out", tmp_path)


def test_images(run, bars, tmp_path):
    model, weights = tmp_path / "model", tmp_path / "weights.csv"
    fit = run("fit", bars, "--encoder", "pixels", "--out", model, "--weights", weights)
    assert f"{model}-report.html" in fit.err
    table = run("predict", model, bars).csv
    assert table["prediction"].tolist() == ["flat"] * 20 + ["upright"] * 20
    assert table["image"].tolist() == [str(path) for path in sorted(bars.glob("*/*"))]
    assert pd.read_csv(weights)["image"].tolist() == table["image"].tolist()
    assert run("predict", model, bars / "upright" / "03.png").csv["prediction"].item() == "upright"


def test_fit_reads_what_embed_writes(run, bars, tmp_path):
    embeddings = tmp_path / "bars.npz"
    run("embed", bars, "--encoder", "pixels", "--out", embeddings)
    assert np.load(embeddings)["y"].tolist() == ["flat"] * 20 + ["upright"] * 20
    run("fit", embeddings, "--out", tmp_path / "model")
    assert accuracy(run, tmp_path / "model", embeddings) == 1

    run("embed", bars / "upright", "--encoder", "pixels", "--out", tmp_path / "unlabelled.npz")
    unlabelled = np.load(tmp_path / "unlabelled.npz")
    assert list(unlabelled) == ["X"]
    np.testing.assert_array_equal(unlabelled["X"], np.load(embeddings)["X"][20:])


def test_texts(run, tmp_path):
    moods = {"good": ["lovely", "superb", "moving"], "bad": ["dull", "awful", "null"]}
    rows = [
        {"text": f"{word} {thing} on day {day}", "label": mood}
        for mood, words in moods.items()
        for word in words
        for thing in ("film", "book", "play")
        for day in range(10, 15)
    ]
    pd.DataFrame(rows).to_csv(tmp_path / "train.csv", index=False)
    (tmp_path / "new.csv").write_text("text\nnull\na superb one\n")
    run("fit", tmp_path / "train.csv", "--encoder", "tfidf", "--out", tmp_path / "model")
    predicted = run("predict", tmp_path / "model", tmp_path / "new.csv").csv
    assert predicted["prediction"].tolist() == ["bad", "good"]


def test_a_table_from_a_new_hospital(run, clinic, tmp_path):
    page = tmp_path / "scores.html"
    out = run(
        "evaluate", clinic / "model", clinic / "test.csv", "--group", "smoker", "--report", page
    ).out
    assert "label=[red]ill, smoker=yes" in out
    assert "smoker=yes" in page.read_text()
    assert accuracy(run, clinic / "model", clinic / "test.csv") > 0.78  # the true rule: 0.815


def test_regression(run, refusal, clinic, tmp_path):
    data = clinic / "train.csv"
    run("fit", data, "--label", "dose", "--ignore", "hospital", "--out", tmp_path / "model")
    assert run("predict", tmp_path / "model", data).csv.columns.tolist() == ["prediction"]
    assert "RMSE" in run("evaluate", tmp_path / "model", data, "--group", "hospital").out
    assert accuracy(run, tmp_path / "model", data) < 0.8


def test_predict_streams_the_same_rows_as_python_gives(run, clinic, tmp_path, monkeypatch):
    rows = pd.read_csv(clinic / "test.csv").drop(columns=["label", "hospital"])
    rows.loc[3, ["dose", "smoker"]] = None, "never asked"
    rows.iloc[:, ::-1].to_csv(tmp_path / "new.csv", index=False)
    expected = comnivore.load(clinic / "model").predict_proba(rows)

    monkeypatch.setattr(predictor, "_BLOCK_ROWS", 64)
    printed = run("predict", clinic / "model", tmp_path / "new.csv")
    table = printed.csv
    assert table.columns.tolist() == ["prediction", "probability_None", "probability_[red]ill"]
    np.testing.assert_allclose(table.iloc[:, 1:], expected)
    assert table["prediction"].tolist() == [("None", "[red]ill")[k] for k in expected.argmax(1)]
    run("predict", clinic / "model", tmp_path / "new.csv", "--out", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == printed.out


def test_compare_keeps_the_group_column_from_the_features(run, clinic, tmp_path):
    for name in ("train.csv", "test.csv"):
        table = pd.read_csv(clinic / name, na_filter=False)
        table.assign(leak=table["label"])[["dose", "leak", "label"]].to_csv(tmp_path / name)
    command = ["compare", tmp_path / "train.csv", "--test", tmp_path / "test.csv", "--seeds", 1]
    command += ["--group", "leak", "--method", "erm"]
    (erm,) = json.loads(run(*command, "--json", "--report", tmp_path / "page.html").out)
    assert 0.75 < erm["average"] < 0.95
    assert "erm" in (tmp_path / "page.html").read_text()
    assert "training: label, leak" in run(*command, "--method", "groupdro").out


@pytest.mark.parametrize(("name", "start"), [("graph.dot", "digraph"), ("graph.json", "{")])
def test_discover(run, clinic, tmp_path, name, start):
    files = ["--out", tmp_path / name, "--report", tmp_path / "page.html"]
    out = run("discover", clinic / "train.csv", "--env", "Hospital", *files).out
    assert re.search(r"ward +shortcut", out)
    assert re.search(r"smoker +unrelated", out)
    assert (tmp_path / name).read_text().startswith(start)
    assert "ward" in (tmp_path / "page.html").read_text()
