import numpy as np
import pandas as pd
import pytest

from comnivore.errors import InputError
from comnivore.features.columns import fit_columns, identifies_rows

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "dose": [1.0, 2.0, np.nan, 3.0] * 10,
        "ward": ["north", "north", "south", None] * 10,
        "smoker": [True, False] * 20,
        "seen": pd.date_range("2020-01-01", periods=40),
    }
)


def cells(features, frame):
    return pd.DataFrame(features.cells(frame), columns=features.names)


def test_the_dense_set_is_standardised_and_marks_missing_cells():
    features = fit_columns(FRAME[["dose", "ward"]])
    dense = features.encode(FRAME)
    step = np.sqrt(1.5)
    expected = [[-step, 0, 1, 0], [0, 0, 1, 0], [0, 1, 0, 1], [step, 0, 0, 0]]
    np.testing.assert_allclose(dense[:4], expected, atol=1e-6)


def test_the_order_of_columns_and_their_units_change_nothing():
    other = FRAME.iloc[:, ::-1].assign(dose=FRAME["dose"] * 1e9 + 1e12)
    first, second = (fit_columns(frame).encode(frame) for frame in (FRAME, other))
    np.testing.assert_allclose(first, second, atol=1e-5)


def test_an_unseen_category_and_an_infinite_number_count_as_missing():
    new = FRAME.head(2).assign(ward=["east", " North"], dose=[np.inf, 2.0])
    found = cells(fit_columns(FRAME), new)
    np.testing.assert_array_equal(found[["ward", "dose"]], [[np.nan, np.nan], [0, 0]])


def test_a_category_is_found_when_a_file_reads_it_as_a_number():
    features = fit_columns(pd.DataFrame({"code": ["01", "01", "01", "x", "x"] * 3}))
    assert cells(features, pd.DataFrame({"code": [1]}))["code"].tolist() == [0]


def test_a_filled_column_hides_its_missing_cells():
    features = fit_columns(FRAME[["dose"]]).with_gaps(["dose"], seen=False)
    assert cells(features, FRAME)["dose"][2] == 0
    assert features.encode(FRAME).shape == (40, 1)


def test_a_wild_cell_does_not_squeeze_the_rest():
    frame = pd.DataFrame({"x": [*RNG.normal(size=999), 1e300]})
    dense = fit_columns(frame).encode(frame)
    assert np.isfinite(dense).all()
    assert dense[:-1].std() == pytest.approx(1, abs=0.1)


def test_a_missing_column_is_named():
    with pytest.raises(InputError, match="ward"):
        fit_columns(FRAME).encode(FRAME.drop(columns="ward"))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("n", np.arange(500)),
        ("n", RNG.permutation(700)[:500] + 10_000.0),
        ("n", [f"P{i}" for i in range(500)]),
        ("patient_id", RNG.integers(10**9, size=500)),
        ("Unnamed: 0", np.tile(np.arange(100), 5)),
    ],
    ids=["counting", "shuffled with gaps", "names", "scattered", "restarting at each site"],
)
def test_columns_that_only_identify_rows(name, values):
    assert identifies_rows(pd.Series(values, name=name))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("income", RNG.integers(20_000, 90_000, 3000)),
        ("paid", RNG.integers(10**9, size=500)),
        ("store_id", RNG.integers(20, size=500)),
        ("day", np.arange(1000) % 365),
        ("weight", RNG.normal(size=500)),
    ],
)
def test_measurements_do_not_identify_rows(name, values):
    assert not identifies_rows(pd.Series(values, name=name))


def test_row_numbers_and_constants_are_features_only_if_kept():
    frame = FRAME.assign(row=range(40), country="NO")
    assert set(fit_columns(frame).names) == set(FRAME)
    assert set(fit_columns(frame, keep=["row"]).names) == {*FRAME, "row"}
