"""The commonest keywords of a set of pictures, from their captions or from the vocabulary."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from comnivore.arrays import Floats
from comnivore.encoders.image import SIGLIP
from comnivore.features.scaling import unit_length
from comnivore.words.embedding import embed_words
from comnivore.words.splitting import split_words, tidy
from comnivore.words.vocabulary import vocabulary

# A caption names things and places. Light, style and quality belong to no part of a picture.
_THEMES_OF_THE_WHOLE = ("light", "colour", "style", "quality", "activity")
_WORDS_A_PICTURE = 5
_CAPTION_FILLER = frozenset({"photo", "picture", "image", "close", "view"})


def caption_keywords(captions: Iterable[str]) -> list[str]:
    """The keywords of these captions, the commonest first.

    >>> caption_keywords(["A bird on a lake.", "Two birds in the trees"])
    ['bird', 'lake', 'trees']
    """
    counts: Counter[str] = Counter()
    spelling: dict[str, str] = {}
    for caption in captions:
        words = [word for word in keywords(caption) if word not in _CAPTION_FILLER]
        spelled = [spelling.setdefault(singular(word), word) for word in words]
        counts.update(list(dict.fromkeys(spelled)))
    return [word for word, _ in counts.most_common()]


def vocabulary_keywords(image_embeddings: Floats, encoder: str = SIGLIP) -> list[str]:
    """The words that fit each picture best stand in for its caption. The commonest come first."""
    words = [word for word, theme in vocabulary().items() if theme not in _THEMES_OF_THE_WHOLE]
    # What all pictures share would bring up its near misses, such as "kite" for every bird.
    images = unit_length(image_embeddings)
    scores = (images - images.mean(axis=0)) @ embed_words(words, encoder).T
    best = np.argpartition(-scores, _WORDS_A_PICTURE)[:, :_WORDS_A_PICTURE]
    return [words[index] for index, _ in Counter(np.sort(best, axis=None)).most_common()]


def keywords(text: str) -> list[str]:
    """The words of an English text that carry meaning."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    words = split_words(tidy(text))
    return [word for word in words if len(word) > 2 and word not in ENGLISH_STOP_WORDS]


def singular(word: str) -> str:
    """The same key for an English noun and its regular plural.

    >>> [singular(word) for word in ("lakes", "beaches", "skies", "grass")]
    ['lake', 'beach', 'sky', 'grass']
    """
    return re.sub(r"(?<=ch|sh|ss)es$|(?<=x)es$|(?<!s)s$", "", re.sub(r"ies$", "y", word))
