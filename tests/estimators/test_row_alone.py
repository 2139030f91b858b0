"""For every kind of input, a row alone gets the prediction that it gets in a batch."""

import io
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import comnivore
from comnivore.errors import InputError

Y = np.arange(120) % 2


def numbers(rng, y, width=4):
    return rng.normal(y[:, None] / 2, size=(len(y), width))


def table(rng, y):
    weight, price, share, day = numbers(rng, y).T
    days = pd.Timestamp("2024-06-01") + pd.to_timedelta((40 * day).round(), "D")
    return pd.DataFrame(
        {
            "weight": [f"{9 + each:.{rng.integers(1, 4)}f}".replace(".", ",") for each in weight],
            "price": [f"${1000 + 200 * each:,.0f}" if each < 1.5 else "n/a" for each in price],
            "share": [f"{50 + 10 * each:.0f}%" for each in share],
            "day": days.strftime("%d/%m/%Y"),
            "code": rng.choice(["007", "7", "x", None], len(y)),
        }
    )


def texts(rng, y):
    words = np.array(["dull", "slow", "film", "7", "plot", "fine", "Great!"])
    return [" ".join(rng.choice(words[k : 6 + k], rng.integers(9))) for k in y]


def pixels(rng, y, scales):
    shades = rng.random((len(y), 8, 8)) * (0.6 + 0.4 * y[:, None, None])
    return shades * rng.choice(scales, (len(y), 1, 1))


def stored(rng, y):
    files = [io.BytesIO() for _ in y]
    for file, values in zip(files, pixels(rng, y, [255, 4095, 65535]), strict=True):
        Image.fromarray(values.astype(np.uint16)).save(file, "PNG")
    return [file.getvalue() for file in files]


def several(rng, y):
    return table(rng, y).assign(text=texts(rng, y), image=stored(rng, y))


PIXELS = {"encoder": "pixels"}
INPUTS = {
    "table": (table, {}),
    "array": (numbers, {}),
    "embeddings": (lambda rng, y: numbers(rng, y, 100), {}),
    "texts": (texts, {"encoder": "tfidf"}),
    "float images": (lambda rng, y: pixels(rng, y, [1, 255, 1000, -3]), PIXELS),
    "integer images": (lambda rng, y: pixels(rng, y, [255, 4095, 65535]).astype(int), PIXELS),
    "image files": (stored, PIXELS),
    "several parts": (several, {"encoder": ["pixels", "tfidf"], "feature": ["weight", "day"]}),
}


@cache
def model_of(kind):
    make, options = INPUTS[kind]
    return comnivore.ComnivoreClassifier(**options).fit(make(np.random.default_rng(0), Y), Y)


@pytest.mark.parametrize("kind", INPUTS)
@settings(max_examples=8)
@given(seed=st.integers(0, 2**32))
def test_a_row_alone_gets_its_prediction_in_a_batch(kind, seed):
    model, X = model_of(kind), INPUTS[kind][0](np.random.default_rng(seed), Y[:6])
    alone = [model.predict_proba(X[row : row + 1])[0] for row in range(6)]
    np.testing.assert_allclose(alone, model.predict_proba(X), atol=1e-5)


CELLS = ["1,250", "2,5", "1.250", "2.5", "1.250,5", "1,250.5", "3", "3 kg", "$3", "NA", None]


@settings(max_examples=150)
@given(
    st.sampled_from(["weight", "price"]), st.lists(st.sampled_from(CELLS), min_size=2, max_size=3)
)
def test_however_a_batch_is_written_it_changes_no_prediction_though_it_may_be_refused(name, cells):
    X = table(np.random.default_rng(1), Y[: len(cells)]).assign(**{name: cells})
    outcomes = []
    for rows in (X, X[:1]):
        try:
            outcomes.append(model_of("table").predict_proba(rows)[0, 0])
        except InputError:
            continue
    assert outcomes[1:] in ([], pytest.approx(outcomes[:1], abs=1e-5))


@pytest.mark.parametrize("kind", ["array", "embeddings"])
def test_predict_refuses_infinity_as_fit_does(kind):
    X = INPUTS[kind][0](np.random.default_rng(0), Y[:2])
    X[1, 0] = np.inf
    with pytest.raises(InputError, match=r"infinite in row 2|Row 2 .* infinite"):
        model_of(kind).predict(X)
