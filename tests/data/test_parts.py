from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import sparse

from comnivore.data.parts import rows_like
from comnivore.errors import InputError
from tests.helpers import (
    rows_of,
)


@pytest.mark.parametrize(
    ("X", "kind"),
    [
        ([Path("a"), Path("b")], "image"),
        (pd.Series(["a.JPG", "b.png"]), "image"),
        ([Image.new("L", (2, 2))] * 2, "image"),
        ([np.zeros((2, 2, 3), np.uint8), np.zeros((5, 4), np.uint8)], "image"),
        (np.zeros((2, 3, 8, 8)), "image"),
        (pd.DataFrame({"Image": ["a", "b"]}), "image"),
        (np.array(["see cat.png", "a dull film"]), "text"),
        ([None, "x" * 5000], "text"),
        (np.array([["a dull film"], ["a fine film"]]), "text"),
        (pd.DataFrame({"text": ["a.png", "b.png"]}), "text"),
        ([[1, "a"], [2, "b"]], "table"),
        ([{"a": 1}, {"a": 2}], "table"),
        (np.zeros((2, 2)), "embedding"),
        (np.full((2, 640), np.nan), "table"),
        (pd.DataFrame(np.zeros((2, 64))), "table"),
        (np.zeros((2, 64)), "embedding"),
        ([np.zeros(64)] * 2, "embedding"),
    ],
)
def test_the_kind_is_recognised(X, kind):
    inputs = rows_of(X)
    assert (inputs.parts[0].kind.name, len(inputs)) == (kind, 2)
    assert rows_of(inputs) is inputs


def test_a_models_parts_settle_what_is_open():
    assert rows_like(["cat.png"], rows_of(["a text"]).layout).cells("text") == ["cat.png"]
    with pytest.raises(InputError, match="reads images from a column 'image'"):
        rows_like(pd.DataFrame({"a": [1]}), rows_of(["cat.png"]).layout)


def test_a_dim_float_image_stays_dim():
    dim, bright = rows_of(np.stack([np.full((2, 2), 0.2), np.ones((2, 2))])).cells("image")
    assert (dim[0, 0], bright[0, 0]) == (51, 255)


def test_arrays_get_names_and_keep_their_numbers():
    assert rows_of([[1, "a"]]).cells("table").to_dict("list") == {"x0": [1], "x1": ["a"]}


def test_embeddings_are_not_copied():
    X = np.zeros((3, 64), np.float32)
    assert np.shares_memory(rows_of(X).cells("embedding"), X)


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ("photos", "single str"),
        (np.zeros((32, 32, 3)), "single image"),
        (None, "not NoneType"),
        ([], "no rows"),
        ([1.0, 2.0], "Reshape your data"),
        ([[1, 2], [3]], "differ in length"),
        (["a", ["b"]], "Row 2 is a list"),
        (np.zeros((2, 9, 9, 9)), "shape"),
        (np.zeros((0, 9, 9)), "no rows"),
        (sparse.eye_array(3), "Sparse"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "both named 'a'"),
    ],
)
def test_bad_input_is_named(X, message):
    with pytest.raises(InputError, match=message):
        rows_of(X)
