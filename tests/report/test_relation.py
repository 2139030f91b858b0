import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from comnivore.data.bands import bands
from comnivore.report.relation import relation


def test_a_reversed_relation_shows_as_reversed(fit):
    training, _ = fit("table")
    column = np.where(training.environments == "place 0", training.y, 1 - training.y).astype(float)
    column[:10] = np.nan
    table = relation(training, pd.Series(column))
    assert table[["environment", "band", "rows", "value"]].to_numpy().tolist() == [
        ["place 0", "0", 95, 0.0],
        ["place 0", "1", 95, 1.0],
        ["place 0", "(missing)", 10, 0.5],
        ["place 1", "0", 100, 1.0],
        ["place 1", "1", 100, 0.0],
    ]
    assert table["measure"][0] == "share of rows with bird = waterbird"


@pytest.mark.parametrize(
    ("values", "names"),
    [
        (np.arange(1, 101), ["≤ 25", "≤ 50", "≤ 75", "> 75"]),
        (np.arange(2001, 2013), ["≤ 2003", "≤ 2006", "≤ 2009", "> 2009"]),
        ([0] * 90 + list(range(1, 11)), ["≤ 0", "> 0"]),
        ([100] * 90 + list(range(1, 11)), ["≤ 10", "> 10"]),
        ([True, False], ["False", "True"]),
        ([*"aabbccddee", "f", "g"], [*"abcde", "other"]),
        (pd.Categorical(["b", "a"], ["unused", "a", "b"]), ["a", "b"]),
        (pd.array([1, None, 2], dtype="Int64"), ["1", "2"]),
        ([np.nan, np.nan], []),
    ],
)
def test_bands_have_names_that_people_can_read(values, names):
    assert list(bands(pd.Series(values), 4).categories) == names


@given(st.lists(st.floats(-1e12, 1e12), min_size=1, max_size=40))
def test_bands_keep_the_order_of_the_numbers(numbers):
    codes = bands(pd.Series(sorted(numbers)), 4).codes
    assert codes[0] == 0
    assert (np.diff(codes) >= 0).all()
