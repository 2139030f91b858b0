import tomllib
from importlib import resources

from comnivore.words.vocabulary import vocabulary


def test_has_a_thousand_words_and_none_twice():
    themes = tomllib.loads((resources.files("comnivore.words") / "vocabulary.toml").read_text())
    words = [word.lower() for theme in themes.values() for word in theme]
    assert len(set(words)) == len(words) == len(vocabulary()) >= 1000


def test_words_have_themes():
    themes = [vocabulary()[word] for word in ("watermark", "ruler", "woman", "blue tint")]
    assert themes == ["mark", "medical", "people", "colour"]
