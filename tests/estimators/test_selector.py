import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from benchmarks.simulated_tables import Sites
from benchmarks.table_shapes import SHAPES
from benchmarks.tables import HARD
from comnivore import CausalSelector

TABLES = SHAPES | HARD


def dropped(train, task="classify"):
    X = train.drop(columns=["label", "site"])
    selector = CausalSelector(task=task).fit(X, train["label"], environments=train["site"])
    return set(X.columns[~selector.get_support()])


@pytest.mark.parametrize("name", TABLES)
def test_unstable_columns_go_and_causes_and_stable_effects_stay(name):
    right = 0
    for seed in range(3):
        train, _ = TABLES[name].draw(seed)
        gone = dropped(train, "classify" if TABLES[name].classes else "regress")
        unstable = set(train.filter(regex="^unstable"))
        right += {column for column in gone if not column.startswith("noise")} == unstable
    assert right >= 2


def test_the_choice_ignores_units_names_and_the_order_of_rows_and_columns():
    train, _ = Sites().draw(0)
    numbers = train.columns.drop(["label", "site"])
    other = train.assign(**{name: 7 - 1e6 * train[name] for name in numbers}, label=1 - train.label)
    other = other.sample(frac=1, random_state=0).iloc[:, ::-1]
    other["site"] = other["site"].map({"site 0": "z", "site 1": "a", "site 2": "m"})
    assert dropped(other) == dropped(train) >= {"unstable_0", "unstable_1"}


def test_environments_drawn_at_random_drop_nothing():
    train, _ = Sites(noise=40).draw(0)
    for seed in range(5):
        assert not dropped(train.assign(site=np.random.default_rng(seed).permutation(train.site)))


def test_a_column_that_only_marks_the_site_goes():
    rng, site = np.random.default_rng(0), np.repeat([0, 1], 1000)
    label = (rng.random(2000) < 0.2 + 0.6 * site).astype(int)
    columns = {"marker": rng.normal(3 * site), "stable": rng.normal(label), "label": label}
    assert dropped(pd.DataFrame(columns).assign(site=site)) == {"marker"}


def test_environments_are_routed_through_a_pipeline_in_a_grid_search():
    train, test = Sites().draw(0)
    X = train.drop(columns=["label", "site"])
    pipeline = make_pipeline(CausalSelector(), StandardScaler(), LogisticRegression())
    folds = KFold(2, shuffle=True, random_state=0)
    with sklearn.config_context(enable_metadata_routing=True):
        search = GridSearchCV(pipeline, {"logisticregression__C": [0.1, 1]}, cv=folds)
        search.fit(X, train["label"], environments=train["site"])
    assert search.score(test[X.columns], test["label"]) > 0.8


def test_categories_and_missing_cells_pass_through_unchanged():
    train, _ = Sites(gaps=0.1).draw(0)
    X = train.drop(columns=["label", "site"]).assign(colour=["red", "blue"] * 1500)
    selector = CausalSelector(keep="unstable_0").set_output(transform="pandas")
    kept = selector.fit_transform(X, train["label"], environments=train["site"])
    assert {"colour", "unstable_0", "unstable_1"} - set(kept) == {"unstable_1"}
    pd.testing.assert_frame_equal(kept, X[kept.columns])


def test_scikit_learn_s_checks():
    check_estimator(CausalSelector(), on_skip=None)
