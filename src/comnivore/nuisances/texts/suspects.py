"""The phrases that a model of these texts should perhaps not lean on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from comnivore.arrays import Bools, Ints
from comnivore.candidates.texts.encoder import SentenceEncoder
from comnivore.candidates.texts.splitting import is_stock, split_words, tidy
from comnivore.candidates.texts.views import Mask
from comnivore.nuisances.nuisance import Nuisance
from comnivore.nuisances.texts.families import Family, gather_families
from comnivore.nuisances.texts.named import altered_by, fit_paraphrases, related_families
from comnivore.nuisances.texts.phrases import (
    FEWEST_TEXTS,
    association,
    favoured_class,
    find_phrases,
)

_MOST_TEXTS = 20_000
_MOST_SUSPECTS = 5
# A single honest word, such as "bad" in reviews or "goal" in sports news, can be strong too.
_STRONG_FOR_STOCK = 0.3
_STRONG_FOR_SHORT = 0.7


@dataclass(frozen=True, eq=False)
class SuspectPhrase:
    """Phrases that stand for one thing, and the training rows that have any of them."""

    mask: Mask
    rows: Bools
    strength: float
    named: bool
    is_opposed: bool
    """Other classes have it too, so held-out rows can show whether it is needed."""

    @property
    def is_stock(self) -> bool:
        return any(map(is_stock, self.mask.phrases))

    @property
    def levels(self) -> pd.Categorical:
        return pd.Categorical.from_codes(self.rows.astype(np.int8), ["without it", "with it"])

    def nuisance(self, absent_from: Sequence[str]) -> Nuisance:
        return Nuisance(
            self.mask.name,
            "phrase",
            self.rows[:, None].astype(np.float32),
            levels=self.levels,
            named=self.named,
            words=self.mask.phrases,
            absent_from=tuple(absent_from),
        )


def find_suspects(
    texts: Sequence[str],
    classes: Ints,
    avoid: Sequence[str] = (),
    encoder: SentenceEncoder | None = None,
    seed: int = 0,
) -> list[SuspectPhrase]:
    """What the user named, then the phrases that go with the label, the strongest first."""
    rows = _distinct_sample(texts, seed)
    masks = _named_masks(avoid, [texts[row] for row in rows], classes[rows], encoder)
    rest = joint_mask("", masks)(texts)
    found = _families([rest[row] for row in rows], classes[rows])[:_MOST_SUSPECTS]
    return [
        *(_suspect(mask, texts, classes, named=True) for mask in masks),
        *(_suspect(Mask(each.texts[0], each.texts), rest, classes, named=False) for each in found),
    ]


def worth_a_trial(suspects: Sequence[SuspectPhrase]) -> list[SuspectPhrase]:
    """Those that stand out from honest words and can be tested; else any strong stock phrase."""
    strong = [
        each
        for each in suspects
        if each.strength >= (_STRONG_FOR_STOCK if each.is_stock else _STRONG_FOR_SHORT)
    ]
    return [each for each in strong if each.is_opposed] or [
        each for each in strong if each.is_stock
    ]


def joint_mask(name: str, masks: Sequence[Mask]) -> Mask:
    """One mask that does the work of all."""
    phrases = _distinct([phrase for mask in masks for phrase in mask.phrases])
    return Mask(name, phrases, tuple(each for mask in masks for each in mask.paraphrases))


def _named_masks(
    avoid: Sequence[str], texts: Sequence[str], classes: Ints, encoder: SentenceEncoder | None
) -> list[Mask]:
    families = _families(texts, classes) if avoid else []
    masks: list[Mask] = []
    for phrase in avoid:
        related = related_families(phrase, families, encoder)
        phrases = _distinct([phrase, *(text for family in related for text in family.texts)])
        paraphrases = fit_paraphrases(phrases, texts, classes, encoder) if encoder else ()
        masks = _merged(masks, Mask(phrase, phrases, paraphrases))
    return masks


def _families(texts: Sequence[str], classes: Ints) -> list[Family]:
    return gather_families(find_phrases(texts, classes), classes)


def _suspect(mask: Mask, texts: Sequence[str], classes: Ints, named: bool) -> SuspectPhrase:
    rows = altered_by(mask, texts)
    elsewhere = np.count_nonzero(rows & (classes != favoured_class(rows, classes)))
    return SuspectPhrase(mask, rows, association(rows, classes), named, elsewhere >= FEWEST_TEXTS)


def _distinct_sample(texts: Sequence[str], seed: int) -> Ints:
    """Copies of one text would look like a stock phrase."""
    rows = np.flatnonzero(~pd.Index(texts, dtype=object).duplicated())
    return np.sort(np.random.default_rng(seed).permutation(rows)[:_MOST_TEXTS])


def _distinct(phrases: Sequence[str]) -> tuple[str, ...]:
    """The first spelling of each phrase."""
    spellings: dict[str, str] = {}
    for phrase in phrases:
        spellings.setdefault(_key(phrase), phrase)
    return tuple(spellings.values())


def _key(phrase: str) -> str:
    return " ".join(split_words(tidy(phrase))) or phrase


def _merged(masks: list[Mask], new: Mask) -> list[Mask]:
    """Named phrases that lead to the same wordings are one nuisance."""
    for index, mask in enumerate(masks):
        if {*map(_key, mask.phrases)} & {*map(_key, new.phrases)}:
            return [*masks[:index], joint_mask(mask.name, [mask, new]), *masks[index + 1 :]]
    return [*masks, new]
