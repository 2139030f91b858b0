"""The default method's behaviour, on embeddings with a known subject and known shortcuts."""

import numpy as np
import pytest

from comnivore import ComnivoreClassifier, ComnivoreRegressor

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
    model = ComnivoreClassifier(keep=["Direction 1", "backgroud"]).fit(X, y)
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
