import csv
import io

import pandas as pd
import pytest

from comnivore.report.spreadsheet import to_csv


def cell_of(value, dtype):
    text = to_csv(pd.DataFrame({"label": pd.Series([value], dtype=dtype)}))
    return list(csv.reader(io.StringIO(text, newline="")))[1][0]


@pytest.mark.parametrize("dtype", [object, "string", "category"])
@pytest.mark.parametrize("text", ["=1+1", "+A1", "-1+1", "@SUM(A1)", "\t1", "\r1", " =1", "-1\n=2"])
def test_a_formula_stays_text(text, dtype):
    assert cell_of(text, dtype) == "'" + text


@pytest.mark.parametrize("value", ["-1", "+2.5", 'a "b", =c', "héron", -3.5])
def test_other_cells_are_unchanged(value):
    assert cell_of(value, None) == str(value)
