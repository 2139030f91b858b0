"""Phrases that are one shortcut: the pieces of a template, or wordings that take turns."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from scipy.stats import binom, hypergeom

from comnivore.arrays import Bools, Ints
from comnivore.kinds.text.phrases.search import Phrase, association, favoured_class
from comnivore.words.splitting import is_stock

_MOST_PHRASES = 150
_CHANCE_OF_A_PIECE = 1e-3


@dataclass(frozen=True)
class Family:
    """Phrases that favour one class, the strongest first."""

    phrases: tuple[Phrase, ...]

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(phrase.text for phrase in self.phrases)

    @property
    def rows(self) -> Bools:
        return np.asarray(np.any([phrase.rows for phrase in self.phrases], axis=0))


def gather_families(phrases: Sequence[Phrase], classes: Ints) -> list[Family]:
    """Put each of the phrases, which come strongest first, in a family. The strongest is first."""
    phrases = phrases[:_MOST_PHRASES]
    favoured = np.array([favoured_class(phrase.rows, classes) for phrase in phrases])
    families = []
    for own in np.unique(favoured):
        free = list(compress(phrases, favoured == own))
        while free:
            family = Family((free.pop(0),))
            while (relative := _next_relative(family, free, classes == own)) is not None:
                family = Family((*family.phrases, free.pop(relative)))
            families.append(family)
    return sorted(families, key=lambda family: -association(family.rows, classes))


def _next_relative(family: Family, free: Sequence[Phrase], own: Bools) -> int | None:
    """The index of a piece of the family, or else of an alternative. A lone word has none."""
    if not free or not any(phrase.length > 1 for phrase in family.phrases):
        return None
    sentences, first = np.unique(
        np.concatenate([phrase.sentences for phrase in family.phrases]), return_index=True
    )
    # Where a text is one sentence, every word of the class shares sentences with the family.
    chance = min(np.concatenate([phrase.shares for phrase in family.phrases])[first].sum(), 1)
    sizes = np.array([len(phrase.sentences) for phrase in free])
    inside = np.array([np.isin(phrase.sentences, sentences).sum() for phrase in free])
    pieces = (inside > sizes / 2) & (binom.sf(inside - 1, sizes, chance) < _CHANCE_OF_A_PIECE)
    if pieces.any():
        return int(pieces.argmax())
    return _alternative(family.rows[own], free, own)


def _alternative(rows: Bools, free: Sequence[Phrase], own: Bools) -> int | None:
    """The phrase that most clearly stays out of the texts that have the family."""
    others = np.array([phrase.rows[own] for phrase in free])
    sizes, shared = others.sum(axis=1), others[:, rows].sum(axis=1)
    chance = hypergeom.cdf(shared, len(rows), rows.sum(), sizes)
    level = np.array([0.3 if is_stock(phrase.text) else 0.001 for phrase in free])
    fits = (shared <= 0.25 * sizes * rows.mean()) & (chance < level)
    return int(np.argmin(np.where(fits, chance, 1))) if fits.any() else None
