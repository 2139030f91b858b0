"""A model folder can be passed on: apart from the page, it gives away no training row."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from safetensors.numpy import load_file

import comnivore

ROWS = 80
Y = np.arange(ROWS) % 2
SECRET = "secret"


def images(folder):
    rng = np.random.default_rng(0)
    pixels = (
        rng.integers(0, 150, (ROWS, 6, 6, 3)) + 100 * Y[:, None, None, None] * np.eye(6)[..., None]
    )
    paths = [folder / f"{SECRET}{row}.png" for row in range(ROWS)]
    for path, values in zip(paths, pixels.astype(np.uint8), strict=True):
        Image.fromarray(values).save(path)
    return paths, pixels.reshape(ROWS, -1), {"encoder": "pixels"}


def embeddings(folder):
    """The classes are not linearly separable, so that the model needs landmarks."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(ROWS, 64))
    X[np.arange(ROWS)[:, None], Y[:, None] * 8 + np.arange(8)] += rng.choice([-4, 4], (ROWS, 1))
    return X, X, {}


def texts(folder):
    rows = [f"{('dull', 'lovely')[k]} film {SECRET}{row}" for row, k in enumerate(Y)]
    return rows, None, {"encoder": "tfidf"}


def table(folder):
    X = pd.DataFrame(np.random.default_rng(0).normal(Y[:, None], size=(ROWS, 8))).add_prefix("c")
    return X.assign(patient=[f"{SECRET}{row}" for row in range(ROWS)]), X.to_numpy(), {}


@pytest.mark.parametrize("make", [images, embeddings, texts, table])
def test_only_the_page_holds_training_rows(make, tmp_path):
    X, numbers, options = make(tmp_path)
    model, folder = comnivore.ComnivoreClassifier(**options).fit(X, Y), tmp_path / "model"
    model.save(folder)
    (folder / "report.html").unlink()

    for path in folder.iterdir():
        assert SECRET.encode() not in path.read_bytes()
        assert str(tmp_path).encode() not in path.read_bytes()
    tensors = [t for path in folder.glob("*.safetensors") for t in load_file(path).values()]
    assert tensors
    for tensor in tensors if numbers is not None else ():
        for vectors in (np.atleast_2d(tensor), np.atleast_2d(tensor).T):
            if vectors.shape[1] == numbers.shape[1]:
                varied = vectors[np.ptp(vectors, axis=1) > 0]
                assert (np.corrcoef(numbers, varied)[:ROWS, ROWS:] < 0.99).all()
    np.testing.assert_array_equal(comnivore.load(folder).predict_proba(X), model.predict_proba(X))
