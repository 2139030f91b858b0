import numpy as np
import pandas as pd
import pytest

from comnivore import ComnivoreClassifier, ComnivoreRegressor

ROWS = 600


def table():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(ROWS, 3)) * [1, 100, 1], columns=["a", "b", "noise"])
    return X.assign(town=rng.choice(["x", "y", "z"], ROWS))


def test_shares_are_those_of_the_effects_whatever_the_units():
    X = table()
    y = 3 * X["a"] + X["b"] / 50 + (X["town"] == "x") / np.sqrt(2 / 9)
    model = ComnivoreRegressor("erm").fit(X, y)
    shares = model.importances_.set_index("name")["share"]
    assert shares[["a", "b", "town"]].tolist() == pytest.approx([3 / 6, 2 / 6, 1 / 6], abs=0.03)
    assert model.summary_.lines()[-1].startswith("Columns used most: 'a' (5")


@pytest.mark.parametrize("method", ["erm", "comnivore-v"])
def test_a_column_that_no_line_could_use_comes_first(method):
    X = table()
    y = abs(X["a"] + 0.3) > 0.7
    assert ComnivoreClassifier(method).fit(X, y).importances_["name"][0] == "a"


def test_trees_on_a_wide_table_name_the_column_that_they_split_on():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 1100))).add_prefix("gene ")
    assert ComnivoreClassifier("erm").fit(X, X["gene 7"] > 0).importances_["name"][0] == "gene 7"


def test_words_point_to_their_class_and_columns_stand_beside_them():
    rng, X = np.random.default_rng(0), table()
    mood = rng.integers(2, size=ROWS)
    filler = rng.choice(["film", "plot", "cast", "score"], (ROWS, 2))
    X["text"] = [
        f"{a} {('dull', 'fine')[k]} {b} {n}"
        for n, (k, (a, b)) in enumerate(zip(mood, filler, strict=True))
    ]
    y = np.where(2 * mood - 1 + X["a"] > 0, "good", "bad")

    def length(text):
        return [len(text), 1.0, text.count("o")]

    model = ComnivoreClassifier("erm", encoder=[length, "tfidf"], feature=["a", "noise"]).fit(X, y)
    found = model.importances_
    words = found[found["kind"] == "word"]
    assert dict(words[["name", "points_to"]].to_numpy()[:2]) == {"dull": "bad", "fine": "good"}
    assert found[found["kind"] == "column"]["name"].tolist() == ["a", "noise"]
    assert "The words used most" in model.summary_.to_html()


def test_pixels_have_no_names():
    y = np.arange(40) % 2
    images = np.random.default_rng(0).integers(99, size=(40, 8, 8, 3)) + 99 * y[:, None, None, None]
    model = ComnivoreClassifier("erm", encoder="pixels").fit(images.astype(np.uint8), y)
    assert model.importances_.empty
    assert "used most" not in str(model.summary_)
