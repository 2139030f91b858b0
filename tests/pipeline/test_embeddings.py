"""The default method's behaviour, on embeddings with a known subject and known shortcuts."""

import re

import numpy as np
import pytest

from comnivore import ComnivoreClassifier, ComnivoreRegressor
from comnivore.errors import InputError

WIDTH = 128
MIXING = np.linalg.qr(np.random.default_rng(0).normal(size=(WIDTH, WIDTH)))[0]


def embed(rng, *signals):
    hidden = rng.normal(size=(len(signals[0]), WIDTH))
    hidden[:, : len(signals)] += np.column_stack(signals)
    return (hidden @ MIXING).astype(np.float32)


def sample(agreement, rows=3000, seed=0, subject=3.0):
    """The place is far easier to see than the subject, and agrees with the label so often."""
    rng = np.random.default_rng(seed)
    y = rng.integers(0, 2, rows)
    place = np.where(rng.random(rows) < agreement, y, 1 - y)
    return embed(rng, subject * y, 8.0 * place), y, place


def worst_group(model, agreement=0.5):
    X, y, place = sample(agreement, seed=1)
    return model.evaluate(X, y, place).worst_group.value


def outcomes(model):
    return list(model.shortcuts_["outcome"])


def test_a_shortcut_is_found_and_treated_with_no_hint():
    X, y, place = sample(0.95)
    model = ComnivoreClassifier().fit(X, y)
    assert outcomes(model) == ["treated"]
    assert worst_group(model) > 0.87 > 0.7 > worst_group(ComnivoreClassifier("erm").fit(X, y))
    weights = model.weights_["weight"]
    assert weights[place != y].mean() > 10 * weights[place == y].mean()


@pytest.mark.parametrize("subject", [2.5, 3.5])
def test_two_shortcuts_that_cover_for_each_other_are_both_treated(subject):
    def with_two(agreement, seed):
        rng = np.random.default_rng(seed)
        y = rng.integers(0, 2, 5000)
        place, mark = (rng.random((2, 5000)) < agreement) == y
        return embed(rng, subject * y, 8.0 * place, 8.0 * mark), y

    model = ComnivoreClassifier().fit(*with_two(0.93, 0))
    assert outcomes(model) == ["treated", "treated"]
    assert model.score(*with_two(0, 1)) > 0.77


def test_the_printed_interval_covers_the_worst_group_of_new_rows():
    model = ComnivoreClassifier().fit(*sample(0.95)[:2])
    estimate = model.summary_.ours.worst_group
    assert estimate.low < worst_group(model) < estimate.high


def test_probabilities_are_calibrated_for_balanced_groups():
    model = ComnivoreClassifier().fit(*sample(0.95)[:2])
    X, y, _ = sample(0.5, seed=1)
    probabilities = model.predict_proba(X)
    assert probabilities.max(axis=1).mean() == pytest.approx(
        (probabilities.argmax(axis=1) == y).mean(), abs=0.025
    )


def test_nothing_changes_where_nothing_goes_with_the_label():
    X, y, _ = sample(0.5)
    model, plain = (ComnivoreClassifier(method).fit(X, y) for method in ("auto", "erm"))
    assert "treated" not in outcomes(model)
    np.testing.assert_allclose(model.predict_proba(X), plain.predict_proba(X))


def test_a_suspect_is_left_alone_when_the_label_cannot_be_told_without_it():
    X, y, _ = sample(0.95, subject=0.5)
    model = ComnivoreClassifier().fit(X, y)
    assert "treated" not in outcomes(model)
    assert model.summary_.ours.overall.value > 0.93


def test_a_named_nuisance_is_acted_on_whatever_it_costs():
    X, y, place = sample(0.95, subject=0.5)
    model = ComnivoreClassifier().fit(X, y, nuisance={"place": place})
    (found,) = model.shortcuts_.itertuples()
    assert (found.name, found.outcome) == ("place", "treated")
    assert "That cost" in found.reason
    assert model.summary_.ours.overall.value < 0.7


def test_a_nuisance_that_equals_the_label_is_not_called_treated():
    X, y, place = sample(1.0)
    model = ComnivoreClassifier().fit(X, y, nuisance={"place": place})
    assert outcomes(model) == ["left alone"]


def test_keep_overrules_a_suspicion_and_a_misspelling_is_pointed_out():
    X, y, _ = sample(0.95)
    model = ComnivoreClassifier(keep=["Group A", "backgroud"]).fit(X, y)
    assert outcomes(model) == ["kept"]
    assert worst_group(model) < 0.7
    assert "'backgroud'" in str(model.summary_)


def test_a_tie_that_moves_between_environments_is_cut_even_at_a_cost():
    parts = [sample(agreement, seed=i, subject=1.4) for i, agreement in enumerate((0.95, 0.8))]
    X = np.vstack([part[0] for part in parts])
    y = np.concatenate([part[1] for part in parts])
    model = ComnivoreClassifier().fit(X, y, environments=np.repeat([0, 1], 3000))
    X, y, _ = sample(0.1, seed=5, subject=1.4)
    assert model.score(X, y) > 0.7


def test_validation_rows_have_a_say():
    X, y, _ = sample(0.75, rows=150)
    shifted = sample(0.0, seed=1)[:2]
    plain, guided = (
        ComnivoreClassifier("erm").fit(X, y, validation=rows) for rows in (None, shifted)
    )
    assert not np.allclose(plain.predict_proba(X), guided.predict_proba(X))


def test_a_number_is_predicted_without_its_named_nuisance():
    def numbers(slope, seed):
        rng = np.random.default_rng(seed)
        y = rng.normal(size=2000)
        nuisance = slope * y + 0.5 * rng.normal(size=2000)
        return embed(rng, 2 * y, 8 * nuisance), y, nuisance

    X, y, nuisance = numbers(1, 0)
    plain = ComnivoreRegressor("erm").fit(X, y)
    model = ComnivoreRegressor().fit(X, y, nuisance=nuisance)
    X, y, _ = numbers(-1, 1)
    assert model.score(X, y) > 0.65 > 0 > plain.score(X, y)


@pytest.mark.parametrize(
    "y",
    [
        np.r_[[0] * 198, 1, 1],
        np.r_[[0] * 9, 1],
        np.arange(300) % 100,
        np.arange(4) % 2,
        np.arange(2),
    ],
    ids=["99 to 1", "a class of one row", "100 classes", "four rows", "two rows"],
)
def test_few_rows_a_class_still_give_a_model_that_fits_them(y):
    rng = np.random.default_rng(0)
    rows = 10 * rng.normal(size=(100, WIDTH))[y] + rng.normal(size=(len(y), WIDTH))
    X = rows.astype(np.float32)
    assert ComnivoreClassifier().fit(X, y).score(X, y) >= 0.9


def test_mislabelled_rows_are_shown_and_never_treated_as_a_shortcut():
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 2, 2000)
    X, y = embed(rng, 8.0 * truth), truth ^ (rng.random(2000) < 0.1)
    model = ComnivoreClassifier().fit(X, y)
    assert model.score(X, truth) > 0.99
    assert str(model.summary_).startswith("Possible shortcut, not treated: group A / group B.")
    assert "may be mislabelled" in model.shortcuts_["reason"][0]


def test_a_shortcut_beside_a_weak_signal_is_treated():
    X, y, _ = sample(0.9, subject=1.0)
    assert worst_group(ComnivoreClassifier().fit(X, y)) > 0.57
    assert worst_group(ComnivoreClassifier("erm").fit(X, y)) < 0.15


def test_the_headline_s_figure_is_of_the_rows_that_it_names():
    X, y, place = sample(0.9, subject=1.5)
    summary = ComnivoreClassifier().fit(X, y).summary_
    said = re.search(r"labelled '(\d)'.* on (\d+)% of the (\d+) that go", summary.lines()[0])
    label, percent, count = map(int, said.groups())
    rows = (y == label) & (place != label)
    right = summary.findings.ordinary_held_out[rows].argmax(axis=1) == label
    assert (count, percent) == (rows.sum(), round(100 * right.mean()))


def test_a_blurred_split_is_left_alone_until_the_headline_s_option_names_it():
    def blurred(agreement, seed):
        rng = np.random.default_rng(seed)
        y = rng.integers(0, 2, 3000)
        return embed(rng, 1.5 * y, 3.8 * (y == (rng.random(3000) < agreement))), y

    first = ComnivoreClassifier().fit(*blurred(0.88, 0))
    (name,) = re.findall(r"--avoid '(.+)'", first.summary_.lines()[0])
    second = ComnivoreClassifier(avoid=name).fit(*blurred(0.88, 0))
    assert second.score(*blurred(0, 1)) > first.score(*blurred(0, 1)) + 0.15
    with pytest.raises(InputError, match="No hidden split called 'group Z'"):
        ComnivoreClassifier(avoid="group Z").fit(*blurred(0.88, 0))


def test_a_shortcut_of_many_values_is_treated():
    def sites(agreement, seed):
        rng = np.random.default_rng(seed)
        y, other = rng.integers(4, size=(2, 4000))
        site = np.where(rng.random(4000) < agreement, y, other)
        return embed(rng, *(2.5 * np.eye(4)[y]).T, *(7 * np.eye(4)[site]).T), y

    model, plain = (ComnivoreClassifier(method).fit(*sites(0.9, 0)) for method in ("auto", "erm"))
    assert model.score(*sites(0, 1)) > 0.85 > 0.7 > plain.score(*sites(0, 1))


def test_a_number_s_shortcut_is_found_with_no_hint():
    def numbers(agreement, seed):
        rng = np.random.default_rng(seed)
        y = rng.normal(size=3000)
        return embed(rng, y, 8.0 * ((y > 0) == (rng.random(3000) < agreement))), y

    model, plain = (ComnivoreRegressor(method).fit(*numbers(0.93, 0)) for method in ("auto", "erm"))
    assert outcomes(model) == ["treated"]
    assert model.score(*numbers(0, 1)) > 0.3 > 0 > plain.score(*numbers(0, 1))


@pytest.mark.parametrize("name", ["clinic", "x7"])
def test_a_column_beside_the_inputs_is_examined_with_no_option(name):
    X, y, place = sample(0.9, subject=1.5)
    model = ComnivoreClassifier().fit({"embedding": X, name: place, "copy": y}, y)
    assert str(model.summary_).startswith(f"Shortcut found: {name}.")
    assert worst_group(model) > 0.68


def test_the_verdict_does_not_hang_on_the_seed_or_the_order_of_rows():
    X, y, _ = sample(0.9, rows=1200, subject=1.5)
    for seed in range(3):
        order = np.random.default_rng(seed).permutation(len(y))
        model = ComnivoreClassifier(random_state=seed).fit(X[order], y[order])
        assert model.summary_.lines()[0].startswith("Shortcut found: group A / group B.")
