"""The default method on small images, where colour gives the label away."""

import numpy as np
import pytest
from sklearn.datasets import load_digits

from comnivore import ComnivoreClassifier

DIGITS = load_digits()
LARGE = DIGITS.target >= 5
TRAIN, TEST = np.s_[:1300], np.s_[1300:]


def following(agreement, seed):
    return (np.random.default_rng(seed).random(len(LARGE)) < agreement) == LARGE


def coloured(green):
    return DIGITS.images[..., None] / 16 * np.eye(3)[green.astype(int)][:, None, None]


def fit(images, method="auto", **options):
    return ComnivoreClassifier(method, encoder="pixels", **options).fit(images[TRAIN], LARGE[TRAIN])


def found(model):
    return dict(model.shortcuts_[["name", "outcome"]].itertuples(index=False))


@pytest.mark.parametrize(("agreement", "outcome"), [(0.95, "treated"), (1, "unconfirmed")])
def test_colour_is_found_and_reversing_it_does_no_harm(agreement, outcome):
    images, swapped = coloured(following(agreement, 0)), coloured(~LARGE)[TEST]
    model = fit(images)
    assert found(model)["colour"] == outcome
    assert model.score(swapped, LARGE[TEST]) > 0.9 > fit(images, "erm").score(swapped, LARGE[TEST])


def test_colour_that_the_user_keeps_is_used():
    model = fit(coloured(LARGE), keep="colour")
    assert found(model)["colour"] == "kept"
    assert model.score(coloured(~LARGE)[TEST], LARGE[TEST]) < 0.5


def test_colour_is_left_alone_where_it_is_the_label():
    green = following(0.5, 0)
    model = ComnivoreClassifier(encoder="pixels").fit(coloured(green)[TRAIN], green[TRAIN])
    assert set(found(model).values()) == {"left alone"}
    assert model.score(coloured(green)[TEST], green[TEST]) == 1


def test_plain_digits_lose_nothing():
    model, plain = (fit(DIGITS.images / 16, method) for method in ("auto", "erm"))
    assert "treated" not in found(model).values()
    scores = [each.score(DIGITS.images[TEST] / 16, LARGE[TEST]) for each in (model, plain)]
    assert scores[0] >= scores[1] - 0.01
