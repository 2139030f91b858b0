import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from PIL import Image, ImageOps
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import comnivore
from comnivore import ComnivoreClassifier, ComnivoreRegressor, InputError


@parametrize_with_checks(
    [ComnivoreClassifier(), ComnivoreRegressor()],
    expected_failed_checks=lambda _: {
        "check_sample_weight_equivalence_on_dense_data": "Repeated rows change folds and scaling."
    },
)
def test_scikit_learn_accepts(estimator, check):
    check(estimator)


def hospitals(slopes=(3, 1.5, 0.5), rows=200):
    """`cause` causes the label; `ward` follows it by a slope that differs between hospitals."""
    rng = np.random.default_rng(0)
    site = np.repeat(np.arange(len(slopes)), rows)
    cause, noise, blur = rng.normal(size=(3, len(site)))
    y = (cause + noise / 2 > 0).astype(int)
    X = pd.DataFrame({"cause": cause, "ward": np.array(slopes)[site] * (2 * y - 1) + blur})
    return X, y, site


@pytest.fixture(scope="module")
def fitted():
    X, y, site = hospitals()
    return ComnivoreClassifier().fit(X, y, environments=site)


def test_environments_are_routed_through_a_search_over_a_pipeline():
    X, y, site = hospitals()
    pipeline = make_pipeline(StandardScaler().set_output(transform="pandas"), ComnivoreClassifier())
    search = GridSearchCV(pipeline, {"comnivoreclassifier__random_state": [0]}, cv=2)
    with sklearn.config_context(enable_metadata_routing=True):
        search.fit(X, y, environments=site)
    assert search.best_estimator_[-1].shortcuts_["name"].tolist() == ["ward"]
    assert search.score(*hospitals(slopes=[-3])[:2]) > 0.8


def test_columns_are_found_by_name_and_an_array_by_position(fitted):
    X = hospitals()[0]
    expected = fitted.predict_proba(X)
    shuffled = X[["ward", "cause"]].assign(extra="x").rename(columns=str.upper)
    np.testing.assert_array_equal(fitted.predict_proba(shuffled), expected)
    np.testing.assert_array_equal(fitted.predict_proba(X.to_numpy()), expected)
    with pytest.raises(InputError, match="no column 'cause'"):
        fitted.predict(X[["ward"]])


def test_a_loaded_model_predicts_as_before_and_can_be_saved_again(fitted, tmp_path):
    X = hospitals()[0]
    fitted.save(tmp_path / "first")
    comnivore.load(tmp_path / "first").save(tmp_path / "second")
    loaded = comnivore.load(tmp_path / "second")

    np.testing.assert_array_equal(loaded.predict_proba(X), fitted.predict_proba(X))
    assert loaded.feature_names_in_.tolist() == ["cause", "ward"]
    folders = tmp_path / "first", tmp_path / "second"
    first, second = ({p.name: p.read_bytes() for p in f.iterdir()} for f in folders)
    assert first == second
    assert "ward" in loaded._repr_html_()
    assert not hasattr(loaded, "summary_")


def test_a_pickled_estimator_keeps_its_figures_and_no_rows(fitted):
    again = pickle.loads(pickle.dumps(fitted))
    assert again.summary_.lines()[0] == fitted.summary_.lines()[0]
    for name in ("estimate", "groups", "shortcuts", "importances"):
        pd.testing.assert_frame_equal(getattr(again.summary_, name), getattr(fitted.summary_, name))
    assert fitted.weights_.columns.tolist() == ["row", "label", "group", "weight"]
    with pytest.raises(AttributeError, match="keeps no training rows"):
        _ = again.weights_


def test_a_notebook_shows_the_report_once_fitted(fitted):
    assert fitted._repr_mimebundle_()["text/html"].startswith("<iframe")
    assert "<iframe" not in ComnivoreClassifier()._repr_mimebundle_()["text/html"]


@pytest.mark.parametrize("classes", [[3, 10], [False, True], [1.0, 2.0], ["007", "7"]])
def test_classes_keep_their_type_through_saving(classes, tmp_path):
    y = np.array(classes * 10)
    X = np.array([[0.0], [1.0]] * 10)
    ComnivoreClassifier("erm").fit(X, y).save(tmp_path / "model")
    predicted = comnivore.load(tmp_path / "model").predict(X).tolist()
    assert predicted == y.tolist()
    assert type(predicted[0]) is type(classes[0])


def test_a_view_of_your_own_is_passed_again_to_load(tmp_path):
    def mirrored(image):
        return ImageOps.mirror(image)

    rng = np.random.default_rng(0)
    y = np.arange(30) % 2
    images = [Image.fromarray(rng.integers(0, 99, (8, 8, 3), dtype="u1") + 150 * int(k)) for k in y]
    ComnivoreClassifier("erm", encoder="pixels", view=mirrored).fit(images, y).save(tmp_path / "m")
    with pytest.raises(InputError, match="'mirrored'"):
        comnivore.load(tmp_path / "m")
    assert comnivore.load(tmp_path / "m", [mirrored]).score(images, y) == 1


def test_evaluate_leaves_out_unlabelled_rows_and_counts_unseen_classes(fitted):
    X, y, site = hospitals()
    labels = pd.Series([None, 2, *y[2:]], dtype="Int64")
    result = fitted.evaluate(X, labels, groups={"site": site})
    assert result.overall.rows == len(y) - 1
    assert result.unseen_classes == ("2",)
    assert result.worst_group.name == "label=2, site=0"
    header, _, worst, *_ = (line.split() for line in repr(result).splitlines())
    assert header == ["rows", "accuracy", "low", "high"]
    assert worst[:5] == ["worst:", "label=2,", "site=0", "1", "0"]
    with pytest.raises(InputError, match="classes are '0'"):
        fitted.evaluate(X, np.where(y, "yes", "no"))


@pytest.mark.parametrize(
    ("options", "named"),
    [({"random_state": -1}, "seed"), ({"nuisance_source": [0, 1]}, "nuisance=")],
)
def test_a_bad_option_is_named(options, named):
    with pytest.raises(InputError, match=named):
        ComnivoreClassifier(**options).fit(*hospitals()[:2])


def test_every_exported_name_exists():
    assert all(getattr(comnivore, name) for name in comnivore.__all__)
