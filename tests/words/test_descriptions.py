import pytest

from comnivore.errors import InputError
from comnivore.words.descriptions import describes_labels, label_names

WORDS = ["feather", "webbed feet", "lake", "wet feet", "duck"]
TEXTS = {"duck": "It has feathers and webbed feet.", "hen": "A farm bird."}


@pytest.mark.parametrize("descriptions", [TEXTS, TEXTS.get])
def test_words_of_the_names_and_descriptions_describe_the_labels(descriptions):
    described = describes_labels(WORDS, ["duck", "hen"], descriptions=descriptions)
    assert list(described) == [True, True, False, False, True]


def test_a_class_without_a_description_is_judged_by_similarity(image_text_model):
    options = {"descriptions": {"duck": "Has feathers."}, "encoder": image_text_model}
    assert all(describes_labels(["feathers", "chicken"], ["duck", "chicken"], **options))
    assert not any(describes_labels(["coral reef"], ["duck", "chicken"], **options))


def test_numbered_classes_can_be_described():
    descriptions = {0: "Plain skin.", 1: "A dark mole."}
    described = describes_labels(["skin", "mole", "ruler"], ["0", "1"], descriptions=descriptions)
    assert list(described) == [True, True, False]


def test_a_regression_is_named_by_its_column():
    assert label_names([], "leaf_area") == ["leaf area"]


@pytest.mark.parametrize(
    ("descriptions", "message"), [({"dcuk": "A bird."}, "'dcuk'"), ("wiki", "'wiki' is not")]
)
def test_mistakes_are_named(descriptions, message):
    with pytest.raises(InputError, match=message):
        describes_labels(WORDS, ["duck", "hen"], descriptions=descriptions)
