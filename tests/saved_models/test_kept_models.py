"""Models that earlier versions saved still load, and predict as they did."""

import json
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import constants

import comnivore
from comnivore.storage.manifest import FORMAT_VERSION
from tests.saved_models.rows import OWN_CODE, rows_for
from tests.saved_models.tiny_encoders import put_in_hub_cache

MODELS = sorted(Path(__file__).parent.glob("version_*/*"))


@pytest.fixture(scope="module", autouse=True)
def downloaded_encoders(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        put_in_hub_cache(cache := tmp_path_factory.mktemp("hub"))
        patch.setattr(constants, "HF_HUB_CACHE", str(cache))
        patch.chdir(cache)
        yield


def test_every_version_has_models():
    versions = {f"version_{number + 1}" for number in range(FORMAT_VERSION)}
    assert {folder.parent.name for folder in MODELS} == versions


@pytest.mark.parametrize("folder", MODELS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_kept_model_predicts_as_it_did_in_a_batch_and_row_by_row(folder):
    model = comnivore.load(folder, OWN_CODE)
    rows = rows_for(folder.name, model)
    # Processors round int8 activations a little differently.
    tolerance = 0.02 if '"int8"' in (folder / "model.json").read_text() else 1e-5
    for method, expected in json.loads((folder / "expected.json").read_text()).items():
        predict = getattr(model, method)
        together = predict(rows)
        alone = np.concatenate([predict(rows[row : row + 1]) for row in range(len(rows))])
        if together.dtype.kind == "f":
            np.testing.assert_allclose(together, expected, atol=tolerance)
            np.testing.assert_allclose(alone, together, atol=1e-6)
        else:
            assert together.tolist() == alone.tolist() == expected


@pytest.mark.parametrize("folder", MODELS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_kept_model_can_be_saved_again_in_todays_format(folder, tmp_path):
    model = comnivore.load(folder, OWN_CODE)
    model.save(tmp_path / "again")
    assert (
        json.loads((tmp_path / "again/model.json").read_text())["format_version"] == FORMAT_VERSION
    )
    rows, again = rows_for(folder.name, model), comnivore.load(tmp_path / "again", OWN_CODE)
    np.testing.assert_array_equal(again._predict(rows), model._predict(rows))
