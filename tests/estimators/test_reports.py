"""Where `save` puts the two pages."""

import json

import numpy as np
import pytest

import comnivore
from comnivore import InputError


@pytest.fixture(scope="module")
def model():
    X = np.random.default_rng(0).normal(size=(60, 2))
    return comnivore.ComnivoreClassifier("erm").fit(X, X[:, 0] > 0)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_the_examples_go_beside_the_folder_or_where_asked_or_nowhere(model, tmp_path):
    model.save(tmp_path / "a.v1")
    model.save(tmp_path / "a.v1")
    model.save(tmp_path / "b", report=tmp_path / "page.html")
    model.save(tmp_path / "c", report=False)
    assert names(tmp_path) == ["a.v1", "a.v1-report.html", "b", "c", "page.html"]
    assert "has only figures: no training row" in (tmp_path / "c/report.html").read_text()
    assert "holds examples" in (tmp_path / "page.html").read_text()


def test_the_current_folder_has_its_report_beside_it_too(model, tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    model.save(".")
    assert names(tmp_path) == ["here", "here-report.html"]


def test_no_other_file_is_replaced_and_nothing_is_half_saved(model, tmp_path):
    (tmp_path / "model-report.html").write_text("mine")
    with pytest.raises(InputError, match="is not a training report"):
        model.save(tmp_path / "model")
    with pytest.raises(InputError, match="keep it out of the model's folder"):
        model.save(tmp_path / "model", report=tmp_path / "model" / "full.html")
    assert names(tmp_path) == ["model-report.html"]
    assert (tmp_path / "model-report.html").read_text() == "mine"


def test_a_loaded_model_has_no_examples_to_write(model, tmp_path):
    model.save(tmp_path / "model", report=False)
    with pytest.raises(InputError, match="no report with examples"):
        comnivore.load(tmp_path / "model").save(tmp_path / "copy", report=tmp_path / "page.html")


def test_saving_an_earlier_model_again_moves_its_examples_out(model, tmp_path):
    folder = tmp_path / "model"
    model.save(folder, report=False)
    (folder / "report.html").write_text("<html><head></head>a training row</html>")
    (folder / "mislabelled.csv").write_text("row,label")
    manifest = json.loads((folder / "model.json").read_text())
    manifest["files"].append("mislabelled.csv")
    (folder / "model.json").write_text(json.dumps(manifest))

    comnivore.load(folder).save(folder)
    assert [path.suffix for path in sorted(folder.iterdir())] == [".json", ".safetensors"]
    assert "a training row" in (tmp_path / "model-report.html").read_text()
