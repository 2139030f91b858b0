"""`predict --id`, large tables, and -1 for a label."""

import json

import numpy as np
import pandas as pd
import pytest

from comnivore.data import source


@pytest.fixture
def new(clinic):
    table = pd.read_csv(clinic / "test.csv", keep_default_na=False)
    return table.assign(case=[f"{row:04}" for row in table.index], code="1.10")


def test_ids_are_copied_as_they_were_written(run, refusal, clinic, new, tmp_path):
    new.to_csv(path := tmp_path / "new.csv", index=False, sep=";", decimal=",")
    out = run("predict", clinic / "model", path, "--id", "case", "--id", "code", "--id", "dose").out
    header, first = out.splitlines()[:2]
    assert header.startswith("case,code,dose,prediction,")
    assert first.startswith("0000,1.10,")
    assert "Did you mean 'case'" in refusal("predict", clinic / "model", path, "--id", "cases")


@pytest.mark.parametrize("name", ["new.csv", "new.csv.gz", "new.parquet"])
def test_a_table_in_blocks_gives_the_same_rows(run, clinic, new, tmp_path, monkeypatch, name):
    (new.to_parquet if "parquet" in name else new.to_csv)(tmp_path / name, index=False)
    command = ("predict", clinic / "model", tmp_path / name, "--id", "case")
    whole = run(*command).csv
    monkeypatch.setattr(source, "_BLOCK_ROWS", 33)
    pd.testing.assert_frame_equal(run(*command).csv, whole, atol=1e-6)


def test_rows_go_out_before_a_late_fault_but_never_to_a_file(
    run, clinic, new, tmp_path, monkeypatch
):
    monkeypatch.setattr(source, "_BLOCK_ROWS", 60)
    new["dose"] = new["dose"].astype(str).mask(new.index == 130, "high")
    new.to_csv(path := tmp_path / "new.csv", index=False)
    result = run("predict", clinic / "model", path, code=1)
    assert len(result.csv) == 120
    assert "first 120 rows" in result.err
    assert "'high' in row 11" in result.err
    run("predict", clinic / "model", path, "--out", tmp_path / "out.csv", code=1)
    assert list(tmp_path.iterdir()) == [path]


def test_texts_from_files_are_named_by_their_file(run, tmp_path):
    for row in range(20):
        word = ("dull", "fine")[row % 2]
        (tmp_path / "texts" / word).mkdir(parents=True, exist_ok=True)
        (tmp_path / "texts" / word / f"{row}.txt").write_text(f"a {word} film, part {row}")
    run("fit", tmp_path / "texts", "--encoder", "tfidf", "--out", tmp_path / "model")
    table = run("predict", tmp_path / "model", tmp_path / "texts").csv
    assert table["file"].str.split("/").str[-2].tolist() == table["prediction"].tolist()


def numbered(path, classes, unlabelled):
    y = np.arange(120) % classes
    x = np.random.default_rng(0).normal(10 * y)
    pd.DataFrame({"x": x, "label": np.where(np.arange(120) < unlabelled, -1, y)}).to_csv(path)
    return path


def test_a_rare_minus_one_beside_numbered_classes_is_no_label(run, tmp_path):
    data, model = numbered(tmp_path / "a.csv", 3, 4), tmp_path / "model"
    assert "Took the rare label -1 for no label" in run("fit", data, "--out", model).out
    result = run("evaluate", model, data, "--json")
    assert json.loads(result.out)["overall"]["rows"] == 116
    assert "Left out 4 rows" in result.err
    hidden = run("evaluate", model, numbered(tmp_path / "b.csv", 3, 120), code=1)
    assert "No row has a label" in hidden.err


def test_minus_one_beside_zero_and_one_is_a_class_with_a_note(run, tmp_path):
    data, model = numbered(tmp_path / "a.csv", 2, 4), tmp_path / "model"
    assert "-1 counts as a class" in run("fit", data, "--out", model).out
    assert "may mean no label" in run("evaluate", model, numbered(data, 2, 120)).err
