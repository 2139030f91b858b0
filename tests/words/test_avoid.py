import numpy as np
import pytest

from comnivore.kinds.image.words import avoid
from comnivore.words import descriptions
from comnivore.words.vocabulary import vocabulary
from tests.helpers import training_set

ROWS, WIDTH = 1000, 256
Y = np.arange(ROWS) % 2
TRAINING = training_set(np.arange(ROWS, dtype=float)[:, None], np.array(["cat", "dog"])[Y])


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def following_the_label(rng):
    return Y ^ (rng.random(ROWS) < 0.05)


def gather(rng, **presence):
    scores = np.column_stack(list(presence.values())) + rng.normal(0, 0.15, (ROWS, len(presence)))
    return avoid.gather_words(
        list(presence), scores / 0.15, ["one theme"] * len(presence), TRAINING
    )


def test_two_sides_of_one_thing_are_one_nuisance(rng):
    wet = following_the_label(rng)
    (nuisance,) = gather(rng, ocean=wet, forest=1 - wet, lake=wet, bamboo=1 - wet)
    assert nuisance.name == "ocean, lake / forest, bamboo"
    assert nuisance.named
    np.testing.assert_array_equal(nuisance.levels == "ocean, lake", wet)


def test_shortcuts_that_share_only_the_label_stay_apart(rng):
    found = gather(rng, ocean=following_the_label(rng), logo=following_the_label(rng))
    assert [each.name for each in found] == ["ocean", "logo"]


def test_a_single_word_splits_unequal_sides(rng):
    worn = rng.random(ROWS) < 0.08
    (nuisance,) = gather(rng, glasses=worn)
    assert list(nuisance.levels.categories) == ["glasses", "no glasses"]
    assert np.mean((nuisance.levels == "glasses") == worn) > 0.99


def test_a_thing_may_have_three_sides(rng):
    colour = rng.integers(3, size=ROWS)
    (nuisance,) = gather(rng, red=colour == 0, green=colour == 1, blue=colour == 2)
    np.testing.assert_array_equal(nuisance.levels.codes, colour)


def test_common_opposites_are_one_even_if_a_side_scores_poorly(rng):
    (nuisance,) = gather(rng, water=following_the_label(rng), land=np.zeros(ROWS))
    assert nuisance.name == "water / land"


@pytest.fixture
def portraits(rng, monkeypatch):
    """Embeddings of men and women, in a space where every word has a random direction."""
    space = {word: rng.normal(size=WIDTH) / WIDTH**0.5 for word in vocabulary()}
    space["puppy"] = space["dog"] + 0.3 * space["baby"]
    for module in (avoid, descriptions):
        monkeypatch.setattr(
            module, "embed_words", lambda words, _: np.array([*map(space.get, words)])
        )
    people = np.array([space["man"], space["woman"]])[following_the_label(rng)]
    return people - 0.5 * space["glacier"] + rng.normal(size=(ROWS, WIDTH)) / WIDTH**0.5


def test_an_aspect_stands_for_its_sides(portraits):
    (nuisance,), notes = avoid.avoid_nuisances(portraits, "model", ["gender"], TRAINING)
    assert (nuisance.name, notes) == ("man / woman", [])


@pytest.mark.parametrize(
    ("word", "message"), [("puppy", "same as the label 'dog'"), ("glacier", "fits none")]
)
def test_a_word_that_cannot_be_avoided_gets_a_message(portraits, word, message):
    nuisances, (note,) = avoid.avoid_nuisances(portraits, "model", [word, "man"], TRAINING)
    assert [each.name for each in nuisances] == ["man"]
    assert message in note
