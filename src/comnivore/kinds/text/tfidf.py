"""Texts as weighted counts of their words and pairs of words. It needs no model."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise

import numpy as np
from scipy import sparse

from comnivore import limits
from comnivore.arrays import Floats, Ints
from comnivore.features.candidate_sets import Features
from comnivore.kinds.text.copies import copy_keys
from comnivore.words.splitting import split_sentences, split_words

TFIDF = "tfidf"
MOST_TERMS = 100_000
# Much of a short text is rare words, which are then known by their pieces.
_SHORT_TEXT = 50
_PIECE = 4


@dataclass(frozen=True)
class TfIdf:
    """A vocabulary, and the inverse document frequency of each term."""

    terms: tuple[str, ...]
    weights: Floats
    pieces: bool
    """Runs of letters within words are terms too."""

    name = TFIDF

    @property
    def feature_names(self) -> list[str]:
        """The word or pair of words that each feature counts. A piece of a word has no name."""
        return ["" if term.startswith("#") else term for term in self.terms]

    def encode(self, texts: Sequence[str]) -> Features:
        """A sparse row of unit length for each text, or of zeros if it has no known term."""
        columns, ends = array("i"), [0]
        for text in texts:
            found = map(self._columns.get, _terms(text, self.pieces))
            columns.extend([column for column in found if column is not None])
            ends.append(len(columns))
        arrays = np.ones(len(columns), np.float32), np.array(columns), np.array(ends, np.int32)
        rows = sparse.csr_array(arrays, shape=(len(texts), len(self.terms)))
        rows.sum_duplicates()
        rows.data = (1 + np.log(rows.data)) * self.weights[rows.indices]
        rows.data /= np.repeat(np.sqrt(rows.power(2).sum(axis=1)), np.diff(rows.indptr))
        return rows

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self.terms)}


def fit_tfidf(texts: Sequence[str], units: Ints | None = None) -> TfIdf:
    """Keep the terms that several units use, in different words. A rarer one could name someone."""
    distinct = {key: row for row, key in enumerate(copy_keys(texts))}.values()
    pieces = bool(np.median([len(texts[row].split()) for row in distinct]) <= _SHORT_TEXT)
    by_unit = defaultdict(list)
    for row in distinct:
        by_unit[row if units is None else units[row]].append(texts[row])
    counts, repeats = Counter[str](), Counter[str]()
    for own in by_unit.values():
        used = list(chain.from_iterable(set(_terms(text, pieces)) for text in own))
        counts.update(used)
        if len(own) > 1:
            repeats.update(used)
            repeats.subtract(set(used))
    common = (term for term, count in counts.items() if count >= limits.FEWEST_UNITS)
    shared = sorted(term for term in common if counts[term] - repeats[term] >= limits.FEWEST_UNITS)
    terms = sorted(shared, key=counts.__getitem__, reverse=True)[:MOST_TERMS]
    frequency = np.array([counts[term] for term in terms])
    weights = 1 + np.log((1 + len(distinct)) / (1 + frequency))
    return TfIdf(tuple(terms), weights.astype(np.float32), pieces)


def _terms(text: str, pieces: bool) -> list[str]:
    terms = []
    for words in map(split_words, split_sentences(text)):
        terms += words
        terms += map(" ".join, pairwise(words))
        if pieces:
            terms += chain.from_iterable(map(_pieces, words))
    return terms


def _pieces(word: str) -> list[str]:
    """The mark tells a piece from a whole word.

    >>> _pieces("game")
    ['#<gam', '#game', '#ame>']
    """
    return [f"#{f'<{word}>'[start : start + _PIECE]}" for start in range(len(word) + 3 - _PIECE)]
