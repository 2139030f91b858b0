"""Write a small model of each kind, with its predictions: python -m tests.saved_models.write

Run it once for a new format version. A released version's models are never written again.
"""

import json
import os
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from huggingface_hub import constants

from comnivore import ComnivoreClassifier, ComnivoreRegressor
from comnivore.end_models.linear import LinearModel
from comnivore.end_models.model import Model
from comnivore.estimators.saved import save_predictor
from comnivore.features.candidate_sets import CandidateSet
from comnivore.kinds.image.masks.files import MaskFiles
from comnivore.kinds.image.views.subject import Subject
from comnivore.kinds.image.views.view import Chain
from comnivore.kinds.image.words.class_names import ClassNames
from comnivore.storage.manifest import FORMAT_VERSION
from comnivore.words.embedding import embed_words
from tests.saved_models import rows as own
from tests.saved_models.rows import as_files, bar, rows_for
from tests.saved_models.tiny_encoders import BERT, DETECTOR, DINOV2, SIGLIP, put_in_hub_cache

FOLDER = Path(__file__).absolute().with_name(f"version_{FORMAT_VERSION}")
COUNT = 160


class ByClassNames(ComnivoreClassifier):
    """A tiny encoder knows no names, so no fit would choose them."""

    def fit(self, X, y, **known):
        (read,) = super().fit(X, y, **known).predictor_.model.sets
        vectors = embed_words(list(self.classes_), read.encoder.name)
        names = CandidateSet(
            "class names", (), ClassNames(vectors - vectors.mean(0)), None, (read,)
        )
        head = LinearModel(np.eye(2), np.array([0.5, 0]), "softmax")
        self.predictor_ = replace(self.predictor_, model=Model.of([names], head))
        return self


def examples():
    """By name: the estimator, its rows and its label. Together they have every type of record."""
    rng = np.random.default_rng(0)
    dose, noise = rng.normal(size=(2, COUNT))
    high, far = dose + noise > 0, (abs(dose) > 0.7) ^ (np.arange(COUNT) % 5 == 0)
    label = np.where(high, "größer", "007")
    images = [bar(rng.integers(12), each, rng.integers(256, size=3)) for each in dose > 0]
    words = rng.choice(["film", "plot", "and slow", "says Spielberg"], COUNT)
    texts = [f"{'fine' if a > 0 else 'dull'} {b}" for a, b in zip(dose, words, strict=True)]
    points = np.c_[dose, rng.normal(size=(COUNT, 2))].astype(np.float32)
    table = pd.DataFrame({"dose": dose, "city": rng.choice(["Köln", "None"], COUNT)})
    table["seen"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(50, size=COUNT), "W")
    views = ["grayscale+blur", "crop:top:0.8+cover:left:0.2+bw"]
    views += [f"subject:{DINOV2}+zoom", f"background:{DINOV2}", f"subject:{DETECTOR}"]
    masks = Chain("subject:masks", (Subject(MaskFiles("masks")),))  # with no path of this machine
    in_words = {
        "captioner": lambda image: "a lake and a tree",
        "knowledge": {"cat": "a", "dog": "b"},
    }
    longer = [
        text + rng.choice([". Plot and film says Spielberg.", ". Slow but fine."]) for text in texts
    ]
    several = table.assign(photo=images, a=texts, b=rng.permutation(texts))
    inputs = {"image": "photo", "text": ["a", "b"], "feature": ["dose", "city"]}
    classifier, regressor = ComnivoreClassifier, ComnivoreRegressor
    return {
        "views": (classifier("groupdro", encoder=["pixels:2", DINOV2], view=views), images, label),
        "mask_files": (
            classifier("groupdro", encoder="pixels:2", view=masks),
            as_files(images, "train"),
            label,
        ),
        "own_image_code": (
            classifier("groupdro", encoder=own.row_means, view=own.mirrored),
            images,
            label,
        ),
        "cover_words": (
            classifier("groupdro", encoder=SIGLIP, view="cover-words:3,75,0.3", **in_words),
            *(images, np.where(high, "cat", "dog")),
        ),
        "class_names": (
            ByClassNames("groupdro", encoder=SIGLIP, view="original"),
            *(images, np.where(high, "cat", "dog")),
        ),
        "paraphrases": (
            classifier(encoder=BERT, avoid="plot and film says Spielberg"),
            longer,
            label,
        ),
        "own_text_code": (
            classifier(encoder=own.letter_counts, view=own.shouted, avoid="Spielberg"),
            texts,
            label,
        ),
        "several_parts": (
            classifier("groupdro", encoder=["pixels:2", "tfidf"], **inputs),
            several,
            label,
        ),
        "kernel": (classifier(), points[:90], (dose * points[:, 1] > 0)[:90]),
        "trees": (classifier(), table, far.astype(int)),
        "regression": (regressor(), table, dose + noise),
        "hidden_layer": (classifier("comnivore-v", view="irm"), points, label),
    }


def write(name, estimator, X, y):
    groups = np.arange(COUNT) % 2 if estimator.method != "auto" else None
    save_predictor(FOLDER / name, estimator.fit(X, y, environments=groups).predictor_, {})
    rows = rows_for(name, estimator)
    expected = {"predict": estimator.predict(rows).tolist()}
    if estimator.predictor_.classes:
        expected["predict_proba"] = estimator.predict_proba(rows).round(9).tolist()
    (FOLDER / name / "expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        os.environ["COMNIVORE_CACHE"] = constants.HF_HUB_CACHE = cache
        put_in_hub_cache(Path(cache))
        os.chdir(cache)
        for name, example in examples().items():
            write(name, *example)
