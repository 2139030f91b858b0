"""Words for the sides of a nuisance, from what an image-text model sees on each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from comnivore.arrays import Floats, Ints
from comnivore.features.scaling import unit_length
from comnivore.features.statistics import without_group_means
from comnivore.shortcuts.nuisance import Description
from comnivore.words.embedding import embed_words
from comnivore.words.vocabulary import vocabulary

_MOST_ROWS = 10_000
_WORDS_A_SIDE = 3
# In standard deviations of a word's score. Among a thousand words, the best fits any split by 2.
_LEAST_FIT = 2.5
_USUAL_THEMES = {"light", "colour", "style", "quality", "mark", "medical"}
_USUAL_WORDS = {"man", "woman", "boy", "girl"}


@dataclass(frozen=True)
class WordScores:
    """How well each word fits a sample of the images, apart from what their class explains."""

    words: Sequence[str]
    rows: Ints
    y: Ints
    scores: Floats

    @classmethod
    def of(cls, embeddings: Floats, y: Ints, words: Sequence[str], encoder: str) -> "WordScores":
        rows = np.linspace(0, len(y) - 1, min(len(y), _MOST_ROWS)).astype(np.intp)
        vectors = embed_words(words, encoder)
        scores = unit_length(embeddings[rows]) @ (vectors - vectors.mean(axis=0)).T
        return cls(words, rows, y[rows], without_group_means(scores, y[rows]))

    def describe(self, levels: pd.Categorical) -> Description | None:
        """For each level, the words that set it apart from the others within a class."""
        codes = levels.codes[self.rows]
        members = np.equal.outer(codes, np.arange(len(levels.categories))).astype(np.float32)
        members = without_group_means(members, self.y)
        sizes = (members**2).sum(axis=0)[:, None] + 1e-9
        rises = members.T @ self.scores / sizes
        noise = np.sqrt((self.scores.var(axis=0) - rises**2 * sizes / len(codes)).clip(1e-12))
        best = np.argsort(-rises / np.sqrt(self.scores.std(axis=0) + 1e-9), axis=1)
        sides = [
            [self.words[i] for i in side[:_WORDS_A_SIDE] if fits[i] > _LEAST_FIT]
            for side, fits in zip(best, rises / noise, strict=True)
        ]
        usual = any(_is_usual(side[0]) for side in sides if side)
        return Description(sides, usual) if any(sides) else None


def _is_usual(word: str) -> bool:
    return word in _USUAL_WORDS or vocabulary().get(word) in _USUAL_THEMES
