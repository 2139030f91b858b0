"""Write a small model of each kind, with its predictions: python -m tests.saved_models.write

Run it once for a new format version. A released version's models are never written again.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from huggingface_hub import constants

from comnivore import ComnivoreClassifier, ComnivoreRegressor
from comnivore.data.inputs import Inputs
from comnivore.storage.folder import save_model
from comnivore.storage.manifest import FORMAT_VERSION, MANIFEST
from tests.saved_models import tiny_encoders
from tests.saved_models.rows import ROWS, bar

FOLDER = Path(__file__).with_name(f"version_{FORMAT_VERSION}")
COUNT = 160


def examples():
    """By name: the estimator, its rows, its label, and the parts that it is kept for."""
    rng = np.random.default_rng(0)
    dose, noise = rng.normal(size=(2, COUNT))
    high, far = dose + noise > 0, (abs(dose) > 0.7) ^ (np.arange(COUNT) % 5 == 0)
    label = np.where(high, "größer", "007")
    images = [bar(rng.integers(12), each, rng.integers(256, size=3)) for each in dose > 0]
    words = rng.choice(["film", "plot", "and slow", "says Spielberg"], COUNT)
    texts = [f"{'fine' if a > 0 else 'dull'} {b}" for a, b in zip(dose, words, strict=True)]
    points = np.c_[dose, rng.normal(size=(COUNT, 2))].astype(np.float32)
    embeddings = Inputs("embeddings", points)
    table = pd.DataFrame({"dose": dose, "city": rng.choice(["Köln", "None"], COUNT)})
    table["seen"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(50, size=COUNT), "W")
    views = ["grayscale+blur", "crop:top:0.8+cover:left:0.2+bw"]
    subject = [f"subject:{tiny_encoders.DINOV2}+zoom", f"background:{tiny_encoders.DINOV2}"]
    classifier, regressor = ComnivoreClassifier, ComnivoreRegressor
    return {
        "pixels": (classifier(encoder="pixels:2"), images, label, ["pixels"]),
        "views": (classifier("groupdro", encoder="pixels:2", view=views), images, label, []),
        "pretrained": (
            classifier("groupdro", encoder=tiny_encoders.DINOV2, view=["original", *subject]),
            *(images, label, ["pretrained image encoder", "attention mask"]),
        ),
        "texts": (classifier(encoder="tfidf", avoid="Spielberg"), texts, label, ["mask view"]),
        "embeddings_linear": (classifier(), embeddings, high, ["linear"]),
        "embeddings_kernel": (classifier(), embeddings, dose * points[:, 1] > 0, ["kernel"]),
        "embeddings_regression": (regressor(), embeddings, dose + noise, []),
        "table_linear": (classifier(), table[:60], label[:60], ["linear", "category column"]),
        "table_boosted": (classifier(), table, far.astype(int), ["boosted"]),
        "table_regression": (regressor(), table, dose + noise, []),
        "paper": (classifier("comnivore-v"), embeddings, label, ["mlp"]),
        "baseline": (classifier("irm"), embeddings, label, ["mlp"]),
    }


def write(name, estimator, X, y, parts):
    groups = np.arange(COUNT) % 2 if estimator.method in ("groupdro", "irm") else None
    predictor = estimator.fit(X, y, environments=groups).predictor_
    save_model(FOLDER / name, predictor)
    manifest = (FOLDER / name / MANIFEST).read_text()
    if missing := [part for part in parts if f'"part": "{part}"' not in manifest]:
        sys.exit(f"The model {name} has no {missing}. Change its data.")
    rows = ROWS[predictor.kind]
    expected = {"predict": estimator.predict(rows).tolist()}
    if predictor.classes:
        expected["predict_proba"] = estimator.predict_proba(rows).round(9).tolist()
    (FOLDER / name / "expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        os.environ["COMNIVORE_CACHE"] = constants.HF_HUB_CACHE = cache
        tiny_encoders.put_in_hub_cache(Path(cache))
        for name, example in examples().items():
            write(name, *example)
