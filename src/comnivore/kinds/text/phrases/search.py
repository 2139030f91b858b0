"""Words and whole phrases that go with the label."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import chdtri

from comnivore.arrays import Bools, Floats, Ints
from comnivore.features.statistics import cramers_v
from comnivore.words.splitting import SENTENCE_END, WORD, is_stock

FEWEST_TEXTS = 5
LONGEST = 40
_MOST_OF_A_LENGTH = 300
_BLOCK_CELLS = 2**20


@dataclass(frozen=True)
class Phrase:
    """A run of words, and where it occurs."""

    text: str
    length: int
    rows: Bools
    sentences: Ints
    """The sentence in which each occurrence starts, numbered through all texts."""
    shares: Floats
    """Each of those sentences' share of all the words of its class."""


def find_phrases(texts: Sequence[str], classes: Ints) -> list[Phrase]:
    """The phrases whose presence depends on the class, the strongest first.

    Each word of a text belongs to at most one phrase. Whole sentences and long runs choose first,
    so a phrase comes out in one piece, without the word that happens to follow it most often.
    """
    corpus = _Corpus(texts)
    taken = np.zeros(len(corpus.words), dtype=bool)
    word_classes = classes[corpus.text]
    shares = np.bincount(corpus.sentence, 1 / np.bincount(word_classes)[word_classes])
    phrases = []
    for run in sorted(_significant_runs(corpus, classes), key=corpus.priority, reverse=True):
        spans = run.starts[:, None] + np.arange(run.length)
        spans = spans[~taken[spans].any(axis=1)]
        rows = np.bincount(corpus.text[spans[:, 0]], minlength=len(texts)) > 0
        if rows.sum() >= FEWEST_TEXTS and association(rows, classes) >= run.bar:
            taken[spans] = True
            sentences = corpus.sentence[spans[:, 0]]
            text = corpus.spelling(spans[0])
            phrases.append(Phrase(text, run.length, rows, sentences, shares[sentences]))
    return sorted(phrases, key=lambda phrase: -association(phrase.rows, classes))


def association(rows: Bools, classes: Ints) -> float:
    """Cramér's V between being among `rows` and the class, from 0 to 1."""
    return float(_associations(np.bincount(classes, rows), classes))


def favoured_class(rows: Bools, classes: Ints) -> int:
    """The class that has the largest share of its texts among `rows`."""
    return int(np.argmax(np.bincount(classes, rows) / np.bincount(classes).clip(1)))


@dataclass(frozen=True)
class _Run:
    starts: Ints
    length: int
    strength: float
    bar: float
    """The association that chance would hardly give any run of this length."""


class _Corpus:
    """All words in a row, with the text and the sentence that each belongs to."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._sentences: list[str] = []
        codes: dict[str, int] = {}
        entries = []
        for row, text in enumerate(texts):
            for sentence in SENTENCE_END.split(text):
                number = len(self._sentences)
                self._sentences.append(sentence)
                entries += [
                    (codes.setdefault(word[0].lower(), len(codes)), row, number, *word.span())
                    for word in WORD.finditer(sentence)
                ]
        columns = np.array(entries, dtype=np.int64).reshape(-1, 5).T
        self.words, self.text, self.sentence, self._first, self._last = columns
        self._opens = np.diff(self.sentence, prepend=-1, append=-1) != 0

    def priority(self, run: _Run) -> tuple[bool, float]:
        whole = self._opens[run.starts] & self._opens[run.starts + run.length]
        return bool(whole.mean() > 0.5), run.strength * run.length

    def spelling(self, span: Ints) -> str:
        """These words as their text has them."""
        first, last = span[0], span[-1]
        pieces = self._sentences[self.sentence[first] : self.sentence[last] + 1]
        pieces[-1] = pieces[-1][: self._last[last]]
        pieces[0] = pieces[0][self._first[first] :]
        text = " ".join(" ".join(pieces).split())
        return text if is_stock(text) else text.lower()


def _significant_runs(corpus: _Corpus, classes: Ints) -> Iterator[_Run]:
    """Lengthen the common runs by a word at a time, and test each."""
    count, freedom = len(classes), len(np.unique(classes)) - 1
    text, width = np.append(corpus.text, -1), classes.max() + 1
    starts, runs = np.arange(len(corpus.words)), corpus.words
    for length in range(1, LONGEST + 1):
        distinct, runs = np.unique(runs, return_inverse=True)
        run, row = np.divmod(np.unique(runs * count + text[starts]), count)
        common = np.bincount(run) >= FEWEST_TEXTS
        if not common.any():
            return
        counts = sparse.csr_array((np.ones(len(run)), (run, classes[row])), (len(distinct), width))
        strength = np.zeros(len(distinct))
        for block in np.array_split(
            np.flatnonzero(common), 1 + common.sum() * width // _BLOCK_CELLS
        ):
            strength[block] = _associations(counts[block].toarray(), classes)
        bar = float(np.sqrt(chdtri(freedom, min(0.01, 0.1 / common.sum())) / count))
        for best in np.argsort(-strength, kind="stable")[:_MOST_OF_A_LENGTH]:
            if strength[best] >= bar:
                yield _Run(starts[runs == best], length, strength[best], bar)
        longer = common[runs] & (text[starts + length] == text[starts])
        starts = starts[longer]
        runs = runs[longer] * len(corpus.words) + corpus.words[starts + length]


def _associations(having: Floats | Ints, classes: Ints) -> Floats:
    """From how many texts of each class, in the last axis, have a run."""
    lacking = np.bincount(classes) - having
    return cramers_v(np.stack([having, lacking], axis=-2, dtype=float))
