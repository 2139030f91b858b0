import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import comnivore
from benchmarks.simulated_tables import Sites
from benchmarks.table_shapes import SHAPES
from comnivore import CausalSelector, ComnivoreClassifier, ComnivoreRegressor
from comnivore.errors import InputError

TRAIN, TEST = Sites(rows=500).draw(0)


def columns(table):
    return table.drop(columns=["label", "site"], errors="ignore")


def fit(table, estimator=None, **arguments):
    estimator = estimator or ComnivoreClassifier()
    return estimator.fit(
        columns(table), table["label"], environments=table.get("site"), **arguments
    )


def accuracy(model, table):
    return model.score(columns(table), table["label"])


def outcomes(model):
    return dict(model.shortcuts_[["name", "outcome"]].itertuples(index=False))


def notes(model):
    return " ".join(model.summary_.findings.notes)


def chosen(model):
    tried = model.summary_.findings.tried
    return tried.loc[tried["chosen"], "candidate"].item()


@pytest.fixture(scope="module")
def model():
    return fit(TRAIN)


def test_a_new_site_is_served_as_well_as_by_the_stable_columns(model):
    everything = accuracy(fit(TRAIN, ComnivoreClassifier("erm")), TEST)
    stable = fit(TRAIN.filter(regex="^(cause|stable|label)"), ComnivoreClassifier("erm"))
    assert accuracy(model, TEST) - everything > 0.95 * (accuracy(stable, TEST) - everything) > 0.3


def test_the_cost_of_dropping_is_stated(model):
    findings = model.summary_.findings
    before, after = (
        np.mean(held_out.argmax(axis=1) == TRAIN["label"])
        for held_out in (findings.ordinary_held_out, findings.held_out)
    )
    assert before > after
    assert f"cost {100 * (before - after):.1f} points" in findings.why_chosen


def test_the_graph_s_verdicts_agree_with_the_model(model):
    verdicts = model.summary_.findings.discovery.verdicts["verdict"]
    assert set(verdicts.index[verdicts == "shortcut"]) == set(outcomes(model))


def test_a_saved_model_needs_no_dropped_column(model, tmp_path):
    model.save(tmp_path / "model")
    fewer = columns(TEST).drop(columns=list(outcomes(model))).iloc[:, ::-1]
    found = comnivore.load(tmp_path / "model").predict_proba(fewer)
    np.testing.assert_array_equal(found, model.predict_proba(columns(TEST)))


def test_keep_overrules_a_suspicion():
    found = outcomes(fit(TRAIN, ComnivoreClassifier(keep="unstable_0")))
    assert (found["unstable_0"], found["unstable_1"]) == ("kept", "treated")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"keep": "nowhere"}, "nowhere"),
        ({"keep": "cause_0", "avoid": "cause_0"}, "both kept and avoided"),
        ({"avoid": list(columns(TRAIN))}, "no column is left"),
        ({"view": "grayscale"}, "images and texts"),
    ],
)
def test_options_that_cannot_be_met(options, message):
    with pytest.raises(InputError, match=message):
        fit(TRAIN, ComnivoreClassifier(**options))


def test_regression_at_a_new_site_in_any_unit():
    train, test = (t.assign(label=1e9 + 1e6 * t["label"]) for t in Sites(classes=0).draw(0))
    assert accuracy(fit(train, ComnivoreRegressor()), test) > 0.7


def test_everything_stays_when_only_noise_would_be_left():
    model = fit(TRAIN[["unstable_0", "noise_0", "noise_1", "label", "site"]])
    assert outcomes(model)["unstable_0"] == "left alone"
    assert accuracy(model, TRAIN) > 0.8


def test_causes_that_act_only_together_are_not_taken_for_noise():
    rng, site = np.random.default_rng(0), np.repeat([0, 1], 500)
    a, b = rng.normal(size=(2, 1000))
    label = a * b > 0
    table = pd.DataFrame({"a": a, "b": b, "moves": rng.normal((1 + 2 * site) * label)})
    selector = CausalSelector().fit(table, label, environments=site)
    assert selector.get_feature_names_out().tolist() == ["a", "b"]


def sales(seed=0, areas=20, rows=300):
    """A square metre costs more in some areas than in others, but never less than nothing."""
    rng, site = np.random.default_rng(seed), np.repeat(np.arange(areas), rows)
    size = rng.lognormal(0, 0.4, len(site))
    rooms, age = rng.normal(3 * size), rng.normal(size=len(site))
    price = rng.normal(rng.uniform(0.5, 5, areas)[site] * size + 0.3 * rooms - 0.5 * age, 2)
    return pd.DataFrame({"size": size, "rooms": rooms, "age": age, "label": price, "site": site})


def test_a_cause_whose_slope_moves_stays_and_is_listed_as_one_to_watch():
    table = sales()
    model, plain = (fit(table, ComnivoreRegressor(method)) for method in ("auto", "erm"))
    assert model.shortcuts_.set_index("name")["concern"]["size"] == "watch"
    assert str(model.summary_).startswith("No column dropped. Watch size")
    assert accuracy(model, sales(1)) > accuracy(plain, sales(1)) - 0.01
    selector = CausalSelector().fit(columns(table), table["label"], environments=table["site"])
    assert "size" in selector.get_feature_names_out()


def test_with_no_environments_nothing_is_dropped_and_it_says_why():
    model = fit(TRAIN.drop(columns="site"))
    assert model.shortcuts_.empty
    assert "With no environments" in notes(model)


def confounded(seed, agreement, continuous):
    """`proxy` follows the nuisance alone, and `mixed` the label as well."""
    rng = np.random.default_rng(seed)
    label = rng.integers(2, size=2000)
    side = np.where(rng.random(2000) < agreement, label, 1 - label)
    nuisance = rng.normal(side, 0.2 * continuous)
    parts = {"stable": 1.5 * label, "proxy": 3 * nuisance, "mixed": label + 2 * nuisance}
    table = pd.DataFrame({name: rng.normal(mean) for name, mean in parts.items()})
    return table.assign(label=label), pd.Series(nuisance, name="sex")


@pytest.mark.parametrize("continuous", [False, True])
def test_a_nuisance_is_balanced_away(continuous):
    (train, nuisance), (test, _) = confounded(0, 0.9, continuous), confounded(1, 0.1, continuous)
    model = fit(train, nuisance=nuisance)
    assert outcomes(model)["sex"] == "treated"
    assert accuracy(model, test) > 0.7
    assert accuracy(fit(train, ComnivoreClassifier("erm")), test) < 0.6


def test_a_nuisance_with_no_counter_examples_is_not_called_treated():
    train, nuisance = confounded(0, 1.0, False)
    assert outcomes(fit(train, nuisance=nuisance)) == {"sex": "left alone"}


def test_missing_cells_that_give_the_site_away_are_hidden():
    rng, site = np.random.default_rng(0), np.repeat([0, 1], 600)
    label = (rng.random(1200) < 0.15 + 0.7 * site).astype(int)
    gaps = np.where(rng.random(1200) < 0.05 + 0.85 * site, np.nan, 0)
    table = pd.DataFrame({"a": rng.normal(2 * label), "b": rng.normal(label) + gaps})
    model = fit(table.assign(label=label, site=site))
    rows = pd.DataFrame({"a": 1.0, "b": [np.nan, table["b"].mean() + 0.2]})
    np.testing.assert_allclose(*model.predict_proba(rows), atol=0.1)
    assert "A missing cell in 'b' counts as the column's mean" in notes(model)


def test_missing_cells_that_follow_the_label_everywhere_are_used():
    rng, site = np.random.default_rng(0), np.repeat([0, 1], 600)
    label = (rng.random(1200) < 0.2 + 0.6 * site).astype(int)
    gaps = np.where(rng.random(1200) < 0.05 + 0.9 * label, np.nan, 0)
    model = fit(pd.DataFrame({"b": rng.normal(size=1200) + gaps, "label": label, "site": site}))
    assert model.predict(pd.DataFrame({"b": [np.nan, 0.0]})).tolist() == [1, 0]


def test_row_numbers_are_no_feature_of_a_sorted_table():
    model = fit(TRAIN.sort_values("label").assign(n=range(len(TRAIN))))
    assert "number or name the rows: 'n'" in notes(model)
    assert accuracy(model, TEST) > 0.8


@pytest.mark.parametrize("kind", ["number", "category", "missing", "nearly", "regression"])
def test_a_leak_is_named_and_a_strong_feature_is_not(kind):
    rng = np.random.default_rng(0)
    label = rng.normal(size=1000) if kind == "regression" else rng.integers(2, size=1000)
    leak = {
        "category": np.where(label, "discharged", "died"),
        "missing": np.where(label, rng.normal(size=1000), np.nan),
        "nearly": np.where(np.arange(1000) < 10, 1 - label, label),
    }.get(kind, np.exp(rng.normal(label, 0.02)))
    table = pd.DataFrame({"leak": leak, "strong": rng.normal(label, 0.4), "label": label})
    said = str(fit(table, ComnivoreRegressor() if kind == "regression" else None).summary_)
    assert said.startswith("Possible leak: 'leak'.")
    assert "--ignore leak" in said
    assert "strong" not in said.splitlines()[0]


def test_a_unit_s_rows_do_not_flatter_the_estimate():
    rng, patient = np.random.default_rng(0), np.repeat(np.arange(100), 8)
    table = pd.DataFrame(rng.normal(rng.normal(size=(100, 4))[patient], 0.01)).add_prefix("c")
    table["label"] = rng.integers(2, size=100)[patient]

    def estimate(table, **arguments):
        return fit(table, **arguments).summary_.findings.tried["overall"].max()

    assert estimate(table) < 0.65  # near-copies need no unit
    assert estimate(table, units=patient) < 0.65
    assert estimate(table.iloc[8 * patient]) < 0.65  # exact copies need no unit


def test_validation_rows_choose_the_end_model():
    rng = np.random.default_rng(0)
    x, far = rng.uniform(-2, 2, 500), rng.uniform(5, 10, 100)
    train = pd.DataFrame({"x": x, "label": x + np.sin(6 * x) / 2})
    assert "trees" in chosen(fit(train, ComnivoreRegressor()))
    validation = (pd.DataFrame({"x": far}), far)
    assert "trees" not in chosen(fit(train, ComnivoreRegressor(), validation=validation))


def test_probabilities_are_calibrated():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(2000, 3))).add_prefix("c")
    truth = expit(2 * X["c0"] - X["c1"])
    model = ComnivoreClassifier().fit(X, rng.random(2000) < truth)
    assert np.abs(model.predict_proba(X)[:, 1] - truth).mean() < 0.03


def test_hundreds_of_columns():
    train, test = Sites(rows=300, unstable=10, noise=300).draw(0)
    model = fit(train)
    assert set(outcomes(model)) >= set(train.filter(regex="^unstable"))
    assert accuracy(model, test) > 0.75


def changed(rows, **values):
    table = TRAIN.astype({"label": object})
    for name, value in values.items():
        table.loc[rows, name] = value
    return table


AWKWARD = {
    "a class with two rows": changed([0, 1], label=2),
    "an environment with one class": changed(TRAIN.index[TRAIN["label"] == 1][:60], site="extra"),
    "an environment with one row": changed([0], site="extra"),
    "unlabelled rows": changed(slice(None, None, 7), label=None),
    "an empty column": TRAIN.assign(empty=np.nan),
    "a column known at one site": changed(TRAIN["site"] != "site 0", cause_0=np.nan),
    "copied columns": TRAIN.assign(again=TRAIN["unstable_0"], twice=2 * TRAIN["cause_0"]),
    "copied rows": pd.concat([TRAIN] * 3),
    "a wild cell": changed([0], unstable_0=1e30, cause_0=-1e30),
    "a copy of the site": TRAIN.assign(place=TRAIN["site"]),
}


@pytest.mark.parametrize("table", AWKWARD.values(), ids=AWKWARD)
def test_awkward_tables_still_lose_their_shortcuts(table):
    model = fit(table)
    assert {"unstable_0", "unstable_1"} <= set(outcomes(model))
    assert not any(name.startswith(("cause", "stable")) for name in outcomes(model))
    assert accuracy(model, TEST.assign(twice=2 * TEST["cause_0"])) > 0.78


def test_an_infinite_value_is_refused_by_name():
    with pytest.raises(InputError, match="cause_0"):
        fit(changed([3], cause_0=np.inf))


@pytest.mark.parametrize(
    "sites",
    [
        Sites(rarity=3.2, rows=1500),
        Sites(classes=100, rows=200, noise=0),
        Sites(rows=15, noise=100),
    ],
    ids=["99 to 1", "100 classes", "more columns than rows"],
)
def test_extreme_shapes_do_no_worse_than_ordinary_training(sites):
    train, test = sites.draw(0)
    ordinary = fit(train, ComnivoreClassifier("erm"))
    assert accuracy(fit(train), test) >= accuracy(ordinary, test)


@pytest.mark.parametrize(
    "shape",
    [
        "regression, one cause",
        "a mark on one class of three",
        "four classes, a categorical shortcut",
    ],
)
def test_a_cause_is_not_taken_for_a_hidden_split(shape):
    train, _ = SHAPES[shape].draw(1000)
    model = fit(train, None if SHAPES[shape].classes else ComnivoreRegressor())
    assert outcomes(model) == {"unstable_a": "treated"}


def test_a_new_site_s_own_categories_do_not_matter():
    train, test = SHAPES["each site has its own codes"].draw(0)
    model = fit(train)
    assert "categories of its own" in model.shortcuts_.set_index("name")["reason"]["unstable_a"]
    assert accuracy(model, test) > 0.75
