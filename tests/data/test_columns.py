import pandas as pd
import pytest

from comnivore.data.columns import align_columns
from comnivore.errors import InputError


def test_columns_are_found_by_name_and_extra_ones_ignored():
    frame = pd.DataFrame({"extra": [0], " AGE ": [1], "Resting BP": [2]})
    assert align_columns(frame, ["resting_bp", "age"]).to_dict("list") == {
        "resting_bp": [2],
        "age": [1],
    }


def test_an_exact_spelling_wins():
    assert align_columns(pd.DataFrame({"a": [1], "A": [2]}), ["A"])["A"][0] == 2


@pytest.mark.parametrize(
    ("columns", "names", "message"),
    [
        (["a"], ["a", "b", "c"], "no column 'b', 'c'"),
        (["hospital"], ["hospitl"], "Did you mean 'hospital'"),
        (["Age", "AGE"], ["age"], "any of the columns 'Age', 'AGE'"),
        (["t"], ["t", "T"], "spelled exactly 'T'"),
    ],
)
def test_missing_and_ambiguous_columns_are_named(columns, names, message):
    with pytest.raises(InputError, match=message):
        align_columns(pd.DataFrame(columns=columns), names)
