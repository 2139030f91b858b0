"""Models that earlier versions saved still load, and predict as they did."""

import json
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import constants

import comnivore
from comnivore.data.kinds import as_inputs
from comnivore.storage.manifest import FORMAT_VERSION
from tests.saved_models.rows import ROWS
from tests.saved_models.tiny_encoder import put_in_hub_cache

MODELS = sorted(Path(__file__).parent.glob("version_*/*"))


@pytest.fixture(autouse=True)
def downloaded_encoder(tmp_path, monkeypatch):
    put_in_hub_cache(tmp_path)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))


def test_every_version_has_models():
    versions = {f"version_{number + 1}" for number in range(FORMAT_VERSION)}
    assert {folder.parent.name for folder in MODELS} == versions


@pytest.mark.parametrize("folder", MODELS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_kept_model_predicts_as_it_did_in_a_batch_and_row_by_row(folder):
    model = comnivore.load(folder)
    rows = as_inputs(ROWS[model.predictor_.kind])
    # Processors round int8 activations a little differently.
    tolerance = 0.02 if folder.name == "pretrained" else 1e-5
    for method, expected in json.loads((folder / "expected.json").read_text()).items():
        predict = getattr(model, method)
        together = predict(rows)
        alone = np.concatenate([predict(rows.take([row])) for row in range(len(rows))])
        if together.dtype.kind == "f":
            np.testing.assert_allclose(together, expected, atol=tolerance)
            np.testing.assert_allclose(alone, together, atol=1e-6)
        else:
            assert together.tolist() == alone.tolist() == expected
