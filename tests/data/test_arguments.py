import numpy as np
import pandas as pd
import pytest

from comnivore.data.folds import assign_folds
from comnivore.errors import InputError
from tests.helpers import cells, training_set


def rows(count, width=3):
    return np.random.default_rng(0).normal(size=(count, width))


def test_unlabelled_rows_are_left_out_everywhere_and_counted():
    X = rows(5)
    training = training_set(X, [10, None, 2, np.nan, 10], environments=list("abcde"))
    assert (cells(training) == X[::2]).all()
    assert training.source_rows.tolist() == [0, 2, 4]
    assert training.environments.tolist() == ["a", "c", "e"]
    assert (training.classes, training.y.tolist()) == (("2", "10"), [1, 0, 1])
    assert training.class_values.dtype.kind == "i"
    assert "2 of 5 rows" in training.notes[0]


@pytest.mark.parametrize(
    "labels",
    [
        ["None", "NA", "null", "007", "7", "größer"],
        ["1.0", "2.0"],
        ["TRUE", "FALSE"],
        [True, False],
    ],
)
def test_classes_come_back_as_they_were_given(labels):
    training = training_set(rows(len(labels)), labels)
    assert training.class_values[training.y].tolist() == labels


def test_slips_in_a_label_are_one_class():
    training = training_set(rows(6), ["SICK", "sick", " sick", "well", "1", "1.0"])
    assert (training.classes, training.y.tolist()) == (("1", "sick", "well"), [1, 1, 1, 2, 0, 0])
    assert training.notes == ("Read the labels 'SICK' as 'sick'.",)


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        ([0] * 198 + [1] * 2, 2),
        (list(range(100)) * 3, 100),
        (["1", "2", "5"] * 9, 3),
        (pd.Categorical(np.arange(60) * 7), 60),
        (np.arange(60) * 7, 0),
        (["0.5", "1.25", "NA", "3.1"], 0),
    ],
)
def test_the_task_follows_a_plain_label(labels, classes):
    assert len(training_set(rows(len(labels)), labels).classes) == classes


@pytest.mark.parametrize("labels", [list(range(30, 60)) * 2, [0.5, 1.0, 1.5] * 3])
def test_an_open_label_asks_for_the_task(labels):
    with pytest.raises(InputError, match="--task"):
        training_set(rows(len(labels)), labels)
    assert training_set(rows(len(labels)), labels, task="regress").y.tolist() == labels


def test_texts_that_are_all_empty_are_named():
    with pytest.raises(InputError, match="Every text is empty"):
        training_set(["", " ", None], ["a", "b", "a"])


def test_one_environment_is_none_and_an_empty_cell_is_one():
    assert training_set(rows(2), [0, 1], environments=["a", "a"]).environments is None
    sites = pd.Series(["a", None], index=[9, 3], name="site")
    environments = training_set(rows(2), [0, 1], environments=sites).environments
    assert (environments.name, environments.to_dict()) == ("site", {0: "a", 1: "(empty)"})


def test_nuisances_are_categories_or_floats():
    given = {"sex": [0, 1] * 6, "age": [*map(str, range(11)), "NA"]}
    nuisances = training_set(rows(12), [0, 1] * 6, nuisance=given).nuisances
    assert nuisances["sex"].cat.categories.tolist() == ["0", "1"]
    assert nuisances["age"].tolist() == [*range(11), 5]


@pytest.mark.parametrize(
    "X",
    [
        rows(3)[[0, 1, 0, 2]],
        rows(3, 64)[[0, 1, 0, 2]],
        rows(3, 16).reshape(3, 4, 4)[[0, 1, 0, 2]],
        ["A film", "b", "a  film ", "c"],
    ],
)
def test_copies_share_a_unit(X):
    assert training_set(X, [0, 1, 1, 0]).units.tolist() == [0, 1, 0, 2]


def test_copied_files_and_units_chain_and_never_straddle_folds(put_images):
    root = put_images(*(f"{n}.png" for n in range(6)))
    (root / "2.png").write_bytes((root / "1.png").read_bytes())
    units = ["p", "p", "q", "q", None, None]
    training = training_set(sorted(root.iterdir()), [0, 1] * 3, units=units)
    assert training.units.tolist() == [0, 0, 0, 0, 1, 2]
    assert len(set(assign_folds(training.y, training.units, seed=0)[:4])) == 1


def test_rows_that_few_values_force_to_repeat_are_no_copies():
    X = np.random.default_rng(0).integers(0, 2, (40, 3))
    assert len(set(training_set(X, X[:, 0]).units)) == 40


def test_validation_rows_use_the_training_classes_and_columns():
    X = pd.DataFrame(rows(3, 2), columns=["a", "b"])
    validation = (X[["b", "a"]], ["z", "z", "y"], None, [1, 1, 2])
    held = training_set(X, ["x", "y", "z"], validation=validation).validation
    assert cells(held)[["a", "b"]].equals(X)
    assert held.y.tolist() == [2, 2, 1]
    assert held.nuisances["nuisance"].tolist() == ["1", "1", "2"]


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        (["a", "a", None], {}, "only one class, 'a'"),
        ([None] * 3, {}, "No row has a label"),
        ([np.nan] * 3, {"task": "regress"}, "No row has a label"),
        ([[0], [0, 1], [1]], {}, "has lists in it"),
        ([0, 1], {}, "3 rows, but 2 values of the label"),
        ([0.5, 1, np.inf], {"task": "regress"}, "infinite in row 3"),
        (["1", "two", "3"], {"task": "regress"}, "'two' in row 2"),
        ([0.1, 0.2, 0.3], {"task": "classify"}, "continuous"),
        ([0, 1, 0], {"environments": "site"}, "a value for each row, not 'site'"),
        ([0, 1, 0], {"units": [1, 1, 1]}, "one unit"),
        ([0, 1, 0], {"validation": (rows(1), [2])}, "validation data: The label has '2'"),
    ],
)
def test_bad_arguments_are_named(y, options, message):
    with pytest.raises(InputError, match=message):
        training_set(rows(3), y, **options)
