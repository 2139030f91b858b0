"""A model's folder, or a pickle, can be passed on: it gives away no training row."""

import pickle
import re

import lightgbm
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from safetensors.numpy import load_file

import comnivore
from comnivore.end_models.boosted import BoostedTrees

ROWS = 80
Y = np.arange(ROWS) % 2
SECRET = "secret"


def images(folder):
    rng = np.random.default_rng(0)
    pixels = (
        rng.integers(0, 150, (ROWS, 6, 6, 3)) + 100 * Y[:, None, None, None] * np.eye(6)[..., None]
    )
    paths = [folder / f"{SECRET}{row}.png" for row in range(ROWS)]
    for path, values in zip(paths, pixels.astype(np.uint8), strict=True):
        Image.fromarray(values).save(path)
    return paths, pixels.reshape(ROWS, -1), {"encoder": "pixels"}


def embeddings(folder):
    """The classes are not linearly separable, so that the model needs landmarks."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(ROWS, 64))
    X[np.arange(ROWS)[:, None], Y[:, None] * 8 + np.arange(8)] += rng.choice([-4, 4], (ROWS, 1))
    return X, X, {}


def texts(folder):
    rows = [f"{('dull', 'lovely')[k]} film {SECRET}{row}" for row, k in enumerate(Y)]
    return rows, None, {"encoder": "tfidf"}


def table(folder):
    X = pd.DataFrame(np.random.default_rng(0).normal(Y[:, None], size=(ROWS, 8))).add_prefix("c")
    return X.assign(patient=[f"{SECRET}{row}" for row in range(ROWS)]), X.to_numpy(), {}


@pytest.mark.parametrize("make", [images, embeddings, texts, table])
def test_neither_folder_nor_pickle_holds_a_training_row(make, tmp_path):
    X, numbers, options = make(tmp_path)
    model, folder = comnivore.ComnivoreClassifier(**options).fit(X, Y), tmp_path / "model"
    pickled = pickle.dumps(model)
    pickle.loads(pickled).save(folder)

    for content in (pickled, *(path.read_bytes() for path in folder.iterdir())):
        assert SECRET.encode() not in content
        assert str(tmp_path).encode() not in content
        assert b"data:image" not in content
        for value in () if numbers is None or numbers.dtype != float else numbers[:, 0]:
            assert value.tobytes() not in content
    tensors = [t for path in folder.glob("*.safetensors") for t in load_file(path).values()]
    assert tensors
    for tensor in tensors if numbers is not None else ():
        for vectors in (np.atleast_2d(tensor), np.atleast_2d(tensor).T):
            if vectors.shape[1] == numbers.shape[1]:
                varied = vectors[np.ptp(vectors, axis=1) > 0]
                assert (np.corrcoef(numbers, varied)[:ROWS, ROWS:] < 0.99).all()
    np.testing.assert_array_equal(comnivore.load(folder).predict_proba(X), model.predict_proba(X))


def test_a_pickle_does_not_grow_with_the_rows():
    def size(rows):
        X = np.random.default_rng(0).normal(size=(rows, 80))
        model = comnivore.ComnivoreRegressor().fit(X, X.sum(axis=1), nuisance=np.arange(rows) % 2)
        return len(pickle.dumps(model))

    assert size(6_000) < size(1_000) + 5_000


def saved_text(model, folder):
    model.save(folder)
    return "".join(p.read_text(errors="replace") for p in folder.iterdir()).lower()


def people(task):
    """Three rows a person, with rare values wherever a report could quote one."""
    rng, person = np.random.default_rng(0), np.arange(600) // 3
    few, y = person < 4, person % 2
    site = np.where(few, f"{SECRET} site", np.where(person % 4 < 2, "north", "south"))
    ward = np.where(few, f"{SECRET} ward", np.array(["a", "b"])[y ^ (rng.random(600) < 0.1)])
    X = pd.DataFrame(
        {
            "text": [f"{('dull', 'fine')[k]} day {n}, {SECRET}{n // 3}" for n, k in enumerate(y)],
            "income": 70_000 + 900 * (2 * y - 1) * np.where(site == "north", 3, -1),
            "town": np.where(few, f"{SECRET} town", ward),
            "scanner": ward,
        }
    )
    X["income"] += rng.normal(0, 900, 600).round()
    labels = np.array(["ill", "well"], dtype=object)[y]
    labels[[0, 303]] = "iLl", "ill"
    if task == "regress":
        labels = 40_000 + 3_000 * y + rng.normal(0, 300, 600).round()
        labels[30] = 98_765
    known = {"environments": site, "nuisance": {"ward": ward}, "units": person}
    return X, labels, known


@pytest.mark.parametrize(
    ("task", "method"), [("classify", "auto"), ("regress", "auto"), ("classify", "groupdro")]
)
def test_no_value_that_fewer_than_five_people_share_is_in_the_folder(tmp_path, task, method):
    X, y, known = people(task)
    kind = comnivore.ComnivoreClassifier if task == "classify" else comnivore.ComnivoreRegressor
    model = kind(method, encoder="tfidf", feature=["income", "town"]).fit(X, y, **known)
    saved = saved_text(model, tmp_path / "model")
    inside, beside = (
        (tmp_path / name).read_text() for name in ("model/report.html", "model-report.html")
    )
    assert SECRET in beside
    assert SECRET not in saved
    assert SECRET.encode() not in pickle.dumps(model)
    # Neither a slip in a note, the end of a band, nor a label that looks wrong.
    quoted = r"iLl|≤|98,?765"
    assert re.search(quoted, beside)
    assert not re.search(quoted, inside)
    assert "Worst group" in inside


def test_a_category_is_stored_only_if_five_rows_share_it(tmp_path):
    X = table(tmp_path)[0].assign(patient=[f"{SECRET}{row // 2}" for row in range(ROWS)])
    X["town"] = ["Five", "Many"] * 5 + [SECRET, "Many"] * 4 + ["Many"] * (ROWS - 18)
    model = comnivore.ComnivoreClassifier().fit(X, Y)
    saved = saved_text(model, tmp_path / "model")
    assert '"five"' in saved
    assert SECRET not in saved
    assert "'patient', 'town' that fewer than 5" in str(model.summary_)


@pytest.mark.parametrize("method", ["auto", "erm", "groupdro"])
def test_the_rows_of_one_unit_count_once(tmp_path, method):
    person = np.arange(ROWS) // 8
    X = table(tmp_path)[0].assign(patient=[f"{SECRET}{each}" for each in person])
    X["text"] = [f"{('dull', 'fine')[Y[n]]} visit {n} of {p}" for n, p in enumerate(X["patient"])]
    X["text"] = X["text"].str.replace(SECRET, "zq")
    model = comnivore.ComnivoreClassifier(method, encoder="tfidf", feature=["c0", "patient"])
    model.fit(X, Y, units=person, environments=person % 2)
    saved = saved_text(model, tmp_path / "model")
    assert '"fine"' in saved
    assert SECRET not in saved
    assert not re.search(r"zq\d", saved)


def test_categories_of_too_few_units_are_refused():
    X = pd.DataFrame({"sex": np.array(["f", "m"])[Y]})
    with pytest.raises(comnivore.InputError, match="'sex' is shared by 5 rows or units"):
        comnivore.ComnivoreClassifier().fit(X, Y, units=np.arange(ROWS) // 20)


def test_the_signature_of_one_unit_is_in_no_mask(tmp_path):
    rng, y = np.random.default_rng(0), np.arange(400) % 2
    signs = (y == 1) & (rng.random(400) < 0.9) | (rng.random(400) < 0.03)
    X = [
        f"A {('dull', 'fine')[k]} film, part {n}." + " Best wishes from Zqx of Elm Road." * int(s)
        for n, (k, s) in enumerate(zip(y, signs, strict=True))
    ]
    units = np.where(signs, -1 - np.arange(400) % 4, np.arange(400))
    model = comnivore.ComnivoreClassifier(
        encoder="tfidf", avoid="best wishes from the writer of elm road"
    )
    assert "zqx" not in saved_text(model.fit(X, y, units=units), tmp_path / "model")


def test_one_text_in_many_spellings_counts_once(tmp_path):
    X = texts(tmp_path)[0]
    X[:6] = [f"Call{gap}zqx{end}" for gap in (" ", ", ") for end in ("", ".", "!")]
    model = comnivore.ComnivoreClassifier(encoder="tfidf").fit(X, Y)
    assert "zqx" not in saved_text(model, tmp_path / "model")


def test_a_few_stock_answers_are_everyones():
    X = [("not at all", "very much")[k] for k in Y]
    assert comnivore.ComnivoreClassifier(encoder="tfidf").fit(X, Y).score(X, Y) == 1


def test_trees_keep_no_columns_least_or_greatest_value():
    X = np.random.default_rng(0).normal(size=(200, 2))
    booster = lightgbm.train({"verbosity": -1}, lightgbm.Dataset(X, X[:, 0]), 3)
    trees, greatest = BoostedTrees(booster.model_to_string()), str(X.max())[:10]
    assert greatest in booster.model_to_string()
    assert greatest not in trees.text
    np.testing.assert_array_equal(trees.predict(X), booster.predict(X))
