from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import sparse

from comnivore.data.kinds import as_inputs
from comnivore.errors import InputError


@pytest.mark.parametrize(
    ("X", "kind"),
    [
        ([Path("a"), Path("b")], "images"),
        (pd.Series(["a.JPG", "b.png"]), "images"),
        ([Image.new("L", (2, 2))] * 2, "images"),
        ([np.zeros((2, 2, 3), np.uint8), np.zeros((5, 4), np.uint8)], "images"),
        (np.zeros((2, 3, 8, 8)), "images"),
        (pd.DataFrame({"Image": ["a", "b"], "text": ["c", "d"]}), "images"),
        (np.array(["see cat.png", "a dull film"]), "texts"),
        ([None, "x" * 5000], "texts"),
        (pd.DataFrame({"text": ["a.png", "b.png"]}), "texts"),
        ([[1, "a"], [2, "b"]], "table"),
        ([{"a": 1}, {"a": 2}], "table"),
        (np.zeros((2, 63)), "table"),
        (pd.DataFrame(np.zeros((2, 64))), "table"),
        (np.zeros((2, 64)), "embeddings"),
        ([np.zeros(64)] * 2, "embeddings"),
    ],
)
def test_the_kind_is_recognised(X, kind):
    inputs = as_inputs(X)
    assert (inputs.kind, len(inputs)) == (kind, 2)
    assert as_inputs(inputs) is inputs


def test_a_models_kind_settles_what_is_open():
    assert as_inputs(["cat.png"], "texts").rows == ["cat.png"]
    assert as_inputs(np.ones((1, 2)), "embeddings").rows.dtype == np.float32


def test_float_images_share_one_scale():
    dim, bright = as_inputs(np.stack([np.full((2, 2), 0.2), np.ones((2, 2))])).rows
    assert (dim[0, 0], bright[0, 0]) == (51, 255)


def test_arrays_get_names_and_keep_their_numbers():
    assert as_inputs([[1, "a"]]).rows.to_dict("list") == {"x0": [1], "x1": ["a"]}


def test_embeddings_are_not_copied():
    X = np.zeros((3, 64), np.float32)
    assert np.shares_memory(as_inputs(X).rows, X)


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
        as_inputs(X)
