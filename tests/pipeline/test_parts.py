"""Rows of several parts, in Python and on the command line."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import comnivore
from comnivore import ComnivoreClassifier, ComnivoreRegressor, InputError
from tests.cli.conftest import run_command

WORDS = np.array([f"word{letter}" for letter in "abcdefghijklmnopqrst"])


def cases(rows, seed):
    """The note, the dose and the picture each hold a third of what decides the label."""
    rng = np.random.default_rng(seed)
    tone, dose, light = rng.normal(size=(3, rows))
    moods = np.array(["awful", "poor", "fair", "good", "superb"])[
        np.digitize(tone, [-1, -0.3, 0.3, 1])
    ]
    pictures = [
        (128 + 30 * each + rng.normal(0, 9, (8, 8, 3))).clip(0, 255).astype("u1") for each in light
    ]
    notes = [f"{mood} {' '.join(rng.choice(WORDS, 3))}" for mood in moods]
    table = pd.DataFrame(
        {"note": notes, "dose": dose, "photo": pictures, "ward": rng.choice(["a", "b"], rows)}
    )
    return table, tone + dose + light


def as_files(table, label, folder, name):
    (folder / "pictures").mkdir(exist_ok=True)
    names = [f"{name}{row}" for row in range(len(table))]
    for stem, pixels in zip(names, table["photo"], strict=True):
        Image.fromarray(pixels).save(folder / "pictures" / f"{stem}.png")
    table.assign(photo=names, label=label > 0).to_csv(folder / f"{name}.csv", index=False)
    return folder / f"{name}.csv"


(X, Y), (X_NEW, Y_NEW) = cases(500, 0), cases(500, 1)
ALONE = {"text": ("note", "tfidf"), "image": ("photo", "pixels"), "feature": ("dose", None)}


def estimator(*inputs, cls=ComnivoreClassifier, **options):
    encoders = [ALONE[each][1] for each in inputs if ALONE[each][1]]
    return cls(encoder=encoders, **{each: ALONE[each][0] for each in inputs}, **options)


@pytest.mark.parametrize(
    "inputs", [("text", "feature"), ("image", "feature"), ("text", "image"), tuple(ALONE)]
)
def test_parts_together_beat_each_alone(inputs, tmp_path):
    model = estimator(*inputs).fit(X, Y > 0)
    alone = [estimator(each).fit(X, Y > 0).score(X_NEW, Y_NEW > 0) for each in inputs]
    assert model.score(X_NEW, Y_NEW > 0) > max(alone) + 0.04
    model.save(tmp_path)
    needed = X_NEW[[ALONE[each][0] for each in inputs][::-1]]
    np.testing.assert_array_equal(
        comnivore.load(tmp_path).predict_proba(needed), model.predict_proba(X_NEW)
    )


@pytest.mark.parametrize("method", ["auto", "erm", "comnivore-v", "groupdro"])
def test_every_method_takes_them_for_a_number_too(method):
    model = estimator("image", "feature", cls=ComnivoreRegressor, method=method)
    assert model.fit(X, Y, environments=X["ward"]).score(X_NEW, Y_NEW) > 0.5


def test_a_curve_in_a_number_counts_beside_a_text():
    def label(table):
        return (abs(table["dose"]) > 0.8) | table["note"].str.startswith("superb")

    assert estimator("text", "feature").fit(X, label(X)).score(X_NEW, label(X_NEW)) > 0.95


def test_a_column_that_moves_is_dropped_beside_a_text():
    def with_ward(table, label, slopes):
        site = np.arange(len(table)) % len(slopes)
        moving = np.random.default_rng(2).normal(np.array(slopes)[site] * (label > 0))
        return table.assign(test=moving), site

    (train, site), (new, _) = with_ward(X, Y, [4, 1]), with_ward(X_NEW, Y_NEW, [-4])
    model = ComnivoreClassifier(text="note", feature=["dose", "test"], encoder="tfidf")
    model.fit(train, Y > 0, environments=site)
    assert model.shortcuts_.query("outcome == 'treated'")["name"].tolist() == ["test"]
    assert model.score(new.drop(columns="test"), Y_NEW > 0) > 0.72


def test_two_texts_are_compared():
    def pairs(seed):
        rng = np.random.default_rng(seed)
        same = rng.random(400) < 0.5
        first, other = rng.choice(WORDS, (2, 400, 4))
        second = np.where(same[:, None], rng.permuted(first, axis=1), other)
        return pd.DataFrame({"a": map(" ".join, first), "b": map(" ".join, second)}), same

    (train, y), (new, y_new) = pairs(0), pairs(1)
    model = ComnivoreClassifier(text=["a", "b"], encoder="tfidf").fit(train, y)
    joined = ComnivoreClassifier(encoder="tfidf").fit(train["a"] + " " + train["b"], y)
    assert model.score(new, y_new) > 0.95 > 0.9 > joined.score(new["a"] + " " + new["b"], y_new)


def test_the_report_shows_every_text_and_picture_and_names_what_is_not_used():
    table = X.assign(reply="thanks " + X["note"].str[-5:])
    model = ComnivoreClassifier(text=["note", "reply"], image="photo", encoder=["tfidf", "pixels"])
    summary = model.fit(table, Y > 0, nuisance=(Y > 0) ^ (np.arange(500) % 9 == 0)).summary_
    assert "Not learned from: 'dose', 'ward'." in str(summary)
    page = summary.to_html()
    assert all(shown in page for shown in ("note:</span>", "reply:</span>", "data:image/webp"))


def test_columns_called_text_and_image_need_no_option():
    table = X.rename(columns={"note": "Text", "photo": "image"})
    model = ComnivoreClassifier(encoder=["tfidf", "pixels"]).fit(table, Y > 0)
    assert model.feature_names_in_.tolist() == ["image", "Text"]


def test_an_embedding_beside_a_column(tmp_path):
    vectors = np.stack(X["photo"]).reshape(500, -1).astype(float)
    np.savez(tmp_path / "data.npz", X=vectors, y=Y > 0, dose=X["dose"])
    run_command("fit", tmp_path / "data.npz", "--feature", "dose", "--out", tmp_path / "model")
    table = pd.DataFrame({"embedding": list(vectors), "dose": X["dose"]})
    model = ComnivoreClassifier(feature="dose").fit(table, Y > 0)
    printed = run_command("predict", tmp_path / "model", tmp_path / "data.npz").csv
    np.testing.assert_allclose(
        printed["probability_True"], model.predict_proba(table)[:, 1], atol=1e-4
    )
    assert model.score(table, Y > 0) > 0.75


def test_functions_are_given_to_their_parts_by_name():
    options = {"text": "note", "image": "photo"}
    with pytest.raises(InputError, match="not clear whether 'len' is for images or texts"):
        ComnivoreClassifier(encoder=len, **options).fit(X, Y > 0)
    model = ComnivoreClassifier(encoder={"note": len, "image": "pixels"}, **options).fit(X, Y > 0)
    assert "original (len)" in model.summary_.candidate_sets["name"].tolist()


@pytest.mark.parametrize(
    ("options", "rows", "message"),
    [
        ({"text": "notes"}, X, "Did you mean 'note'"),
        ({"text": "note", "feature": "note"}, X, "named twice"),
        ({"text": "note"}, list(X["note"]), "no column names"),
        ({"text": "note", "images": "."}, X, "no column of them"),
    ],
)
def test_inputs_that_cannot_be_had(options, rows, message):
    with pytest.raises(InputError, match=message):
        ComnivoreClassifier(**options).fit(rows, Y > 0)


def test_a_model_says_which_columns_it_needs():
    model = estimator("text", "feature").fit(X, Y > 0)
    with pytest.raises(InputError, match="reads texts from a column 'note'"):
        model.predict(X[["dose"]])
    with pytest.raises(InputError, match="'note', 'dose': give a data frame"):
        model.predict(list(X["note"]))


def test_the_commands_take_and_remember_the_inputs(tmp_path):
    train, test = as_files(X, Y, tmp_path, "train"), as_files(X_NEW, Y_NEW, tmp_path, "test")
    folder, model = ("--images", tmp_path / "pictures"), tmp_path / "model"
    named = "--text", "note", "--image", "photo", "--feature", "dose", *folder
    encoders = "--encoder", "tfidf", "--encoder", "pixels"
    assert (
        "Not learned from: 'ward'"
        in run_command("fit", train, *named, *encoders, "--val", test, "--out", model).out
    )
    printed = run_command("predict", model, test, *folder).csv
    assert printed["image"][0] == str(tmp_path / "pictures/test0.png")
    np.testing.assert_allclose(
        printed["probability_True"], comnivore.load(model).predict_proba(X_NEW)[:, 1]
    )
    assert np.mean(printed["prediction"] == (Y_NEW > 0).astype(str)) > 0.88
    assert run_command("predict", model, test).csv.equals(printed)
    assert "ward=a" in run_command("evaluate", model, test, "--group", "ward", *folder).out
    methods = "--method", "erm", "--seeds", "1"
    assert "erm" in run_command("compare", train, "--test", test, *named, *encoders, *methods).out
    run_command(
        "embed",
        train,
        "--image",
        "photo",
        *folder,
        "--encoder",
        "pixels",
        "--out",
        tmp_path / "x.npz",
    )
    assert np.load(tmp_path / "x.npz")["X"].shape == (500, 192)


def test_a_lone_column_of_text_keeps_its_commas(tmp_path):
    model = estimator("text").fit(X, Y > 0)
    model.save(tmp_path / "model")
    notes = [note.replace(" ", ", ") for note in X_NEW["note"]]
    (tmp_path / "new.csv").write_text("\n".join(["note", *notes]))
    printed = run_command("predict", tmp_path / "model", tmp_path / "new.csv").csv
    np.testing.assert_allclose(printed["probability_True"], model.predict_proba(notes)[:, 1])


def test_a_name_that_two_images_have_is_refused(tmp_path):
    rows = pd.read_csv(as_files(X[:40], Y[:40], tmp_path, "p"))
    Image.fromarray(X["photo"][0]).save(tmp_path / "pictures/p7.jpg")
    with pytest.raises(InputError, match=r"Row 8 could mean any of 'p7.jpg', 'p7.png'"):
        estimator("image", images=tmp_path / "pictures").fit(rows, rows["label"])
