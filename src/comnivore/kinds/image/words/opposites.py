"""What everyone knows about words and an image-text model does not: which are two sides of one."""

from collections.abc import Sequence

import numpy as np

from comnivore.arrays import Bools

# A picture shows a side, never the thing itself: "gender" scores alike on every portrait.
_SIDES = {
    "gender": ("man", "woman"),
    "sex": ("man", "woman"),
    "age": ("young adult", "older adult"),
    "time of day": ("daytime", "night"),
    "season": ("summer", "winter"),
    "weather": ("sunny weather", "overcast sky"),
    "lighting": ("bright light", "dim light"),
}
_OPPOSITES = (
    *_SIDES.values(),
    *(("men", "women"), ("male", "female"), ("boy", "girl"), ("young", "old"), ("child", "adult")),
    *(("water", "land"), ("indoors", "outdoors"), ("indoor", "outdoor"), ("urban", "rural")),
    *(
        ("day", "night"),
        ("bright", "dark"),
        ("sunny", "cloudy"),
        ("wet", "dry"),
        ("sharp", "blurry"),
    ),
)


def visible_words(words: Sequence[str]) -> list[str]:
    """The words, once each, with any that names a whole aspect replaced by its sides.

    >>> visible_words(["Gender", "hat", "man"])
    ['man', 'woman', 'hat']
    """
    return list(dict.fromkeys(side for word in words for side in _SIDES.get(word.lower(), [word])))


def are_opposites(words: Sequence[str]) -> Bools:
    """For each pair of the words, whether they are common opposites."""
    pairs = set(map(frozenset, _OPPOSITES))
    return np.array([[{a.lower(), b.lower()} in pairs for b in words] for a in words])
