"""Models that earlier versions saved still load, and predict as they did."""

import json
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import constants

import comnivore
from comnivore.data.kinds import as_inputs
from comnivore.storage.manifest import FORMAT_VERSION
from tests.saved_models.rows import OWN_CODE, ROWS, as_files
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
    rows = ROWS[model.predictor_.kind]
    if folder.name == "mask_files":
        rows = as_files(rows, "row")
    rows = as_inputs(ROWS["embeddings"].rows if folder.name == "narrow_array" else rows)
    # Processors round int8 activations a little differently.
    tolerance = 0.02 if '"int8"' in (folder / "model.json").read_text() else 1e-5
    for method, expected in json.loads((folder / "expected.json").read_text()).items():
        predict = getattr(model, method)
        together = predict(rows)
        alone = np.concatenate([predict(rows.take([row])) for row in range(len(rows))])
        if together.dtype.kind == "f":
            np.testing.assert_allclose(together, expected, atol=tolerance)
            np.testing.assert_allclose(alone, together, atol=1e-6)
        else:
            assert together.tolist() == alone.tolist() == expected
