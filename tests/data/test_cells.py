import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from comnivore.data.cells import as_numbers, check_text_column, one_spelling, typed


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("\u221212.5", -12.5),
        ("(12.5)", -12.5),
        ("12.5-", -12.5),
        ("-$1,200.50", -1200.5),
        ("1\u00a0234,5 \u20ac", 1234.5),
        ("1'234.5", 1234.5),
        ("45.1%", 0.451),
        ("1,5E-3", 0.0015),
        (".5", 0.5),
        ("\uff11\uff12", 12),
        ("70 kg", 70),
        ("TRUE", 1),
    ],
)
def test_numbers_as_people_write_them(text, value):
    np.testing.assert_equal(typed(pd.Series([text, "n/a", None])).tolist(), [value, np.nan, np.nan])


@given(st.floats(allow_nan=False), st.sampled_from(".,"))
def test_any_float_comes_back_exactly(value, mark):
    assert typed(pd.Series([repr(value).replace(".", mark)]), mark)[0] == value


@pytest.mark.parametrize(
    "texts",
    [
        ["007", "7"],
        ["12345678901234567890", "1"],
        ["1", "2", "3+"],
        ["1.2.3", "2.0.1"],
        ["18-25", "26-35"],
        ["5%", "5"],
        [*map(str, range(100)), *(f"V{code}" for code in range(10))],
    ],
)
def test_codes_and_ranges_are_categories(texts):
    column = pd.Series(texts)
    check_text_column(column)
    assert typed(column).tolist() == texts


def test_padded_digits_are_numbers_where_numbers_are_needed():
    assert as_numbers(pd.Series(["007", "1"])).tolist() == [7, 1]


def test_offsets_become_one_clock():
    times = typed(pd.Series(["2024-03-01T12:00:00+02:00", "2024-03-01 10:00Z"]))
    assert times.tolist() == [pd.Timestamp("2024-03-01 10:00")] * 2


def test_slips_take_the_commonest_spelling_but_letters_and_genotypes_stay():
    distinct = ["a", "A", "Aa", "AA"]
    names = one_spelling(pd.Series(["YES", "yes", "yes", "yes.", "No", *["no"] * 6, *distinct]))
    assert names.tolist() == ["yes"] * 4 + ["no"] * 7 + distinct
