"""Python takes the containers and labels that users have, and gives back what it was given."""

from datetime import date
from decimal import Decimal

import datasets
import numpy as np
import pandas as pd
import polars as pl
import pytest
from PIL import Image

import comnivore

RNG = np.random.default_rng(0)
Y = np.arange(60) % 2
FRAME = pd.DataFrame({"a": RNG.normal(8 * Y), "b": RNG.normal(size=60), "c": list("xyz") * 20})


def fitted(X, y, **options):
    return comnivore.ComnivoreClassifier("erm", **options).fit(X, y)


@pytest.mark.parametrize(
    "classes",
    [
        [" <=50K", " >50K"],
        [" b", "a "],
        [b"caf\xe9", b"no"],
        np.array([b"no", b"yes"]),
        [date(2024, 1, 1), date(2024, 2, 1)],
        np.array(["2024-01-01", "2024-02-01"], "M8[ns]"),
        pd.to_datetime(["2024-01-01 10:30", "2024-02-01 10:30"]).tz_localize("UTC"),
        pd.to_timedelta([1, 2], "D"),
        [Decimal(1), Decimal(2)],
        [False, True],
    ],
    ids=str,
)
def test_labels_come_back_as_they_were_given_also_after_saving(classes, tmp_path):
    y = [classes[k] for k in Y] if isinstance(classes, list) else classes[Y]
    (model := fitted(FRAME, y)).save(tmp_path / "model")
    for each in (model, comnivore.load(tmp_path / "model")):
        assert list(each.classes_) == list(classes)
        assert list(each.predict(FRAME)) == list(y)
        assert each.score(FRAME, y) == 1


def test_labels_of_any_other_type_are_saved_as_text(tmp_path):
    fitted(FRAME, pd.cut(Y, [-1, 0, 1])).save(tmp_path / "model")
    assert list(comnivore.load(tmp_path / "model").classes_) == ["(-1, 0]", "(0, 1]"]


def test_score_reads_labels_as_fit_does():
    model = fitted(FRAME, np.array(["no", "yes"])[Y])
    labels = ["NO.", " yes", None, "maybe"]
    assert model.score(FRAME[:4], labels) == 2 / 3
    assert model.score(FRAME[:4], labels, sample_weight=[1, 1, 9, 2]) == 0.5


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame.astype(str),
        lambda frame: frame.astype(str).to_numpy(),
        pl.from_pandas,
        lambda frame: pl.from_pandas(frame).lazy(),
        datasets.Dataset.from_pandas,
    ],
)
def test_a_table_in_another_container_gives_the_same_model(convert):
    expected = fitted(FRAME, Y).predict_proba(FRAME)
    np.testing.assert_allclose(fitted(convert(FRAME), Y).predict_proba(convert(FRAME)), expected)


def test_columns_of_polars_and_of_datasets_serve_as_texts_and_labels():
    columns = {"text": [f"{('dull', 'fine')[k]} film {n}" for n, k in enumerate(Y)], "label": Y}
    for table in (pl.DataFrame(columns), datasets.Dataset.from_dict(columns)):
        model = fitted(table["text"], table["label"], encoder="tfidf")
        assert model.score(table, table["label"]) == 1


def test_a_dataset_of_images():
    images = [Image.fromarray(RNG.integers(0, 50 + 200 * k, (8, 8, 3), np.uint8)) for k in Y]
    table = datasets.Dataset.from_dict({"img": images}).cast_column("img", datasets.Image())
    expected = fitted(images, Y, encoder="pixels").predict_proba(images)
    np.testing.assert_allclose(fitted(table, Y, encoder="pixels").predict_proba(table), expected)


def test_the_columns_of_an_embedding_are_found_by_name():
    X = RNG.normal(Y[:, None] * RNG.normal(size=80))
    for given in (X, pd.DataFrame(X).add_prefix("x")):
        model = fitted(given, Y)
        reordered = pd.DataFrame(X).add_prefix("x").iloc[:, ::-1]
        np.testing.assert_allclose(model.predict_proba(reordered), model.predict_proba(X), 1e-4)


def test_a_column_that_the_model_does_not_read_may_be_absent_or_faulty():
    model = fitted(FRAME.assign(id=range(60)), Y)
    assert model.score(FRAME, Y) == model.score(FRAME.assign(id="new"), Y) == 1
