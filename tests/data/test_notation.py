"""A model reads new cells as training wrote them, or refuses them."""

import numpy as np
import pandas as pd
import pytest

from comnivore.cli.reading import Data
from comnivore.data.parts import rows_like
from comnivore.errors import InputError
from tests.helpers import cells, read_data, rows_of


def read_after(training, new):
    layout = rows_of(pd.DataFrame({"x": training * 5}), feature=["x"]).layout
    return rows_like(pd.DataFrame({"x": new}), layout).cells("table")["x"].tolist()


@pytest.mark.parametrize(
    ("training", "new", "expected"),
    [
        (["2,5", "3,75"], ["1,250"], [1.25]),
        (["2,5", "3,75"], ["1,250", "2,5"], [1.25, 2.5]),
        (["1,200.5", "3"], ["1,250"], [1250]),
        ([1.5, 2.5], ["2,5"], [2.5]),
        (["60 kg", "70 kg"], ["80 kg", "90"], [80, 90]),
        (["40%", "5%"], ["30%"], [0.3]),
        (["31/01/2024", "02/03/2024"], ["01/02/2024"], [pd.Timestamp("2024-02-01")]),
        (["01/31/2024", "02/03/2024"], ["01/02/2024"], [pd.Timestamp("2024-01-02")]),
        (["01/31/2024", "02/03/2024"], ["2024-05-06"], [pd.Timestamp("2024-05-06")]),
    ],
)
def test_new_cells_are_read_as_in_training(training, new, expected):
    assert read_after(training, new) == expected


@pytest.mark.parametrize(
    ("training", "new", "message"),
    [
        (["1,200.5", "3"], ["1,250", "2,5"], "'1,250' in row 1.*not written as in training"),
        ([1.5, 2.5], ["1,250"], "'1,250' in row 1"),
        (["60 kg", "70 kg"], ["132 lb"], "in 'lb', but in training it was written in 'kg'"),
        (["$5", "$6"], ["€5"], "in '€'"),
        (["40%", "5%"], ["40"], "with no unit"),
        (["40%", "5%"], [40], "with no unit"),
        ([40, 5], ["40%"], "in '%'"),
        (["31/01/2024", "02/03/2024"], ["01/02/2024", "01/31/2024"], "the day came first"),
        ([1.5, 2.5], [1, np.inf], "infinite in row 2"),
        ([1.5, 2.5], ["1", "-inf"], "infinite in row 2"),
    ],
)
def test_cells_that_are_written_otherwise_are_refused(training, new, message):
    with pytest.raises(InputError, match=message):
        read_after(training, new)


def test_a_file_follows_the_mark_of_the_training_file(write):
    layout = read_data(write("x;y;label\n0,5;1;a\n1,5;2;b\n")).rows.layout
    new = Data.read_like(write("x;y\n1,250;1\n"), layout, None, need_label=False)
    assert cells(new)["x"].tolist() == [1.25]


def test_embeddings_in_a_table_are_found_by_name_and_read_as_numbers(write):
    layout = rows_of(np.zeros((2, 2))).layout
    new = Data.read_like(write("id;X1;x0\na;0,5;2\n"), layout, None, need_label=False)
    assert cells(new).tolist() == [[2, 0.5]]


def test_other_columns_are_typed_and_never_refused():
    frame = pd.DataFrame(
        {
            "text": ["a", "b"],
            "age": ["30", "NA"],
            "ratio": [np.inf, 0.5],
            "seen": ["2024-01-31", None],
            "unclear": ["01/02/2024", "03/04/2024"],
            "weight": ["3 kg", "4 lb"],
            "tags": [["x"], {"y": 1}],
        }
    )
    others = rows_of(frame).others
    assert [dtype.kind for dtype in others.dtypes] == list("ffMOOO")
    assert others[["age", "ratio"]].count().tolist() == [1, 1]
    assert others["tags"].tolist() == ["['x']", "{'y': 1}"]
