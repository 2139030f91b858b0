"""The words that pictures are described in when the user names no captioner."""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib import resources


@cache
def vocabulary() -> Mapping[str, str]:
    """The theme of every word, in a fixed order.

    >>> vocabulary()["lake"]
    'water and land'
    """
    text = resources.files(__package__).joinpath("vocabulary.toml").read_text(encoding="utf-8")
    return {word: theme for theme, words in tomllib.loads(text).items() for word in words}
