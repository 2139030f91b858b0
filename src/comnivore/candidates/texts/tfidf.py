"""Texts as weighted counts of their words and pairs of words. It needs no model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import sparse

from comnivore.arrays import Floats
from comnivore.candidates.featurizer import Features
from comnivore.candidates.texts.splitting import split_sentences, split_words
from comnivore.storage.parts import part

TFIDF = "tfidf"
# A rarer term teaches nothing, and could give away a name or a number from one training text.
FEWEST_TEXTS = 3
MOST_TERMS = 100_000


@part("tfidf")
@dataclass(frozen=True)
class TfIdf:
    """A vocabulary, and the inverse document frequency of each term."""

    terms: tuple[str, ...]
    weights: Floats

    @property
    def name(self) -> str:
        return TFIDF

    def describe(self) -> dict[str, str]:
        return {"encoder": TFIDF}

    def encode(self, texts: Sequence[str]) -> Features:
        """A sparse row of unit length for each text, or of zeros if it has no known term."""
        columns, values, ends = [], [], [0]
        for text in texts:
            counts = Counter(self._columns[term] for term in _terms(text) if term in self._columns)
            present = np.array(sorted(counts), dtype=np.int32)
            row = (1 + np.log([counts[column] for column in present])) * self.weights[present]
            columns.append(present)
            values.append((row / (np.linalg.norm(row) or 1)).astype(np.float32))
            ends.append(ends[-1] + len(present))
        arrays = (np.concatenate(values), np.concatenate(columns), np.array(ends, dtype=np.int32))
        return sparse.csr_array(arrays, shape=(len(texts), len(self.terms)))

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self.terms)}


def fit_tfidf(texts: Sequence[str]) -> TfIdf:
    """Keep the terms that several different texts use."""
    distinct = set(texts)
    counts = Counter(term for text in distinct for term in set(_terms(text)))
    shared = sorted(term for term, count in counts.items() if count >= FEWEST_TEXTS)
    terms = sorted(shared, key=counts.__getitem__, reverse=True)[:MOST_TERMS]
    frequency = np.array([counts[term] for term in terms])
    weights = 1 + np.log((1 + len(distinct)) / (1 + frequency))
    return TfIdf(tuple(terms), weights.astype(np.float32))


def _terms(text: str) -> list[str]:
    terms = []
    for words in map(split_words, split_sentences(text)):
        terms += words
        terms += map(" ".join, pairwise(words))
    return terms
