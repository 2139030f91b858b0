"""Which words describe the labels, and so cannot be shortcuts."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from comnivore.arrays import Bools, Floats
from comnivore.encoders.image import SIGLIP
from comnivore.errors import InputError
from comnivore.words.embedding import embed_words
from comnivore.words.keywords import keywords, singular
from comnivore.words.vocabulary import vocabulary

# "bird" is this close to "landbird", and "beach" to "sea"; "woman" is not to "man".
_CLOSE = 0.6
_ANSWERS = frozenset({"true", "false", "yes", "no", "y", "n"})


def describes_labels(
    words: Sequence[str],
    classes: Sequence[str],
    *,
    label: str = "label",
    descriptions: Any = None,
    encoder: str = SIGLIP,
) -> Bools:
    """For each word, whether it describes one of the classes.

    `descriptions` maps a class to a text about it, as a mapping or a function, or is "wikipedia".
    A class that it has no text for is judged by the text encoder's similarity to its name.
    """
    describe = _describer(descriptions, classes, label)
    texts = {name: describe(name) for name in label_names(classes, label)}
    known = {
        singular(word)
        for name, description in texts.items()
        if description
        for word in keywords(f"{name} {description}")
    }
    described = np.array([_is_among(word, known) for word in words], dtype=bool)
    if unknown := [name for name, description in texts.items() if not description]:
        described |= similarity(words, unknown, encoder).max(axis=1) >= _CLOSE
    return described


def label_names(classes: Sequence[str], label: str) -> list[str]:
    """The classes in words. Numbers and "yes" say nothing, so the column's name stands for them.

    >>> label_names(["-1", "1"], "Blond_Hair")
    ['Blond Hair']
    """
    return list(dict.fromkeys(_in_words(name, label) for name in classes or [label]))


def telling_names(classes: Sequence[str]) -> list[str]:
    """Every class in words, or none if one of them is a number, a letter or "yes".

    >>> telling_names(["no_finding", "nodule"]), telling_names(["0", "1"]), telling_names("AB")
    (['no finding', 'nodule'], [], [])
    """
    names = [_in_words(name, "") for name in classes]
    is_word = [len(name) > 1 and not any(map(str.isdigit, name)) for name in names]
    return names if all(is_word) and len(set(names)) > 1 else []


def similarity(words: Sequence[str], others: Sequence[str], encoder: str = SIGLIP) -> Floats:
    """Cosines of shape (words, others), once the part that all prompts share is taken out."""
    vectors = embed_words([*words, *others, *vocabulary()], encoder)
    count = len(words) + len(others)
    vectors = vectors[:count] - vectors[count:].mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors[: len(words)] @ vectors[len(words) :].T)


def _in_words(name: str, label: str) -> str:
    says_nothing = name.lower() in _ANSWERS or not any(map(str.isalpha, name))
    return (label if says_nothing else name).replace("_", " ")


def _is_among(phrase: str, known: set[str]) -> bool:
    words = keywords(phrase)
    return bool(words) and all(singular(word) in known for word in words)


def _describer(
    descriptions: Any, classes: Sequence[str], label: str
) -> Callable[[str], str | None]:
    if callable(descriptions):
        return descriptions  # type: ignore[no-any-return]
    if descriptions is None or isinstance(descriptions, Mapping):
        return _by_name(descriptions or {}, classes, label).get
    if descriptions == "wikipedia":
        from comnivore.words.wikipedia import Wikipedia

        return Wikipedia()
    raise InputError(
        f"The knowledge source {descriptions!r} is not 'wikipedia', a function, or a mapping from "
        "each class to a text about it."
    )


def _by_name(descriptions: Mapping[Any, str], classes: Sequence[str], label: str) -> dict[str, str]:
    texts: dict[str, str] = {}
    for key, description in descriptions.items():
        if str(key) not in (*classes, label):
            raise InputError(
                f"There is a description of {key!r}, which is not one of the classes "
                f"({', '.join(classes or [label])})."
            )
        name = _in_words(str(key), label)
        texts[name] = f"{texts.get(name, '')} {description}".strip()
    return texts
