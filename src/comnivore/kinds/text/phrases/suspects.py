"""The phrases that a model of these texts should perhaps not lean on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from comnivore import limits
from comnivore.arrays import Bools, Ints
from comnivore.kinds.text.copies import copy_keys
from comnivore.kinds.text.phrases.families import Family, gather_families
from comnivore.kinds.text.phrases.named import altered_by, fit_paraphrases, related_families
from comnivore.kinds.text.phrases.search import association, favoured_class, find_phrases
from comnivore.kinds.text.sentences import SentenceEncoder
from comnivore.kinds.text.views import Mask
from comnivore.shortcuts.nuisance import Nuisance
from comnivore.words.splitting import is_stock, split_words, tidy

_MOST_TEXTS = 20_000
_SPARE_SUSPECTS = 5
_NAMES_SHOWN = 3


@dataclass(frozen=True, eq=False)
class SuspectPhrase:
    """Phrases that stand for one thing, and the training rows that have any of them."""

    mask: Mask
    rows: Bools
    strength: float
    named: bool
    favoured: int
    """The class that has it most."""

    @property
    def is_stock(self) -> bool:
        return any(map(is_stock, self.mask.phrases))

    def is_among(self, phrases: Sequence[str]) -> bool:
        return not {*map(_key, phrases)}.isdisjoint(map(_key, self.mask.phrases))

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
            usual=True,
        )


def find_suspects(
    texts: Sequence[str],
    classes: Ints,
    avoid: Sequence[str] = (),
    encoder: SentenceEncoder | None = None,
    seed: int = 0,
    units: Ints | None = None,
) -> list[SuspectPhrase]:
    """What the user named, then the phrases that go with the label, the strongest first."""
    rows = distinct_sample(texts, seed)
    units = rows if units is None else units[rows]
    masks = _named_masks(avoid, [texts[row] for row in rows], classes[rows], units, encoder)
    rest = joint_mask("", masks)(texts)
    found = _families([rest[row] for row in rows], classes[rows], units)
    # Each class may have a marker of its own, beside an honest word.
    found = found[: 2 * (classes.max() + 1) + _SPARE_SUSPECTS]
    return [
        *(_suspect(mask, texts, classes, named=True) for mask in masks),
        *(_suspect(Mask(each.texts[0], each.texts), rest, classes, named=False) for each in found),
    ]


def as_nuisances(suspects: Sequence[SuspectPhrase], absent_from: Sequence[str]) -> list[Nuisance]:
    """A nuisance each; but markers of many classes are one thing, and can be judged only as one."""
    if len({each.favoured for each in suspects}) <= 2:
        return [each.nuisance(absent_from) for each in suspects]
    names = [each.mask.name for each in suspects]
    return [
        replace(
            suspects[0].nuisance(absent_from),
            name=" / ".join(names[:_NAMES_SHOWN] + ["..."] * (len(names) > _NAMES_SHOWN)),
            values=np.column_stack([each.rows for each in suspects]).astype(np.float32),
            levels=None,
            words=joint_mask("", [each.mask for each in suspects]).phrases,
        )
    ]


def joint_mask(name: str, masks: Sequence[Mask]) -> Mask:
    """One mask that does the work of all."""
    phrases = _distinct([phrase for mask in masks for phrase in mask.phrases])
    return Mask(name, phrases, tuple(each for mask in masks for each in mask.paraphrases))


def _named_masks(
    avoid: Sequence[str],
    texts: Sequence[str],
    classes: Ints,
    units: Ints,
    encoder: SentenceEncoder | None,
) -> list[Mask]:
    families = _families(texts, classes, units) if avoid else []
    masks: list[Mask] = []
    for phrase in avoid:
        related = related_families(phrase, families, encoder)
        phrases = _distinct([phrase, *(text for family in related for text in family.texts)])
        paraphrases = fit_paraphrases(phrases, texts, classes, encoder) if encoder else ()
        masks = _merged(masks, Mask(phrase, phrases, paraphrases))
    return masks


def _families(texts: Sequence[str], classes: Ints, units: Ints) -> list[Family]:
    """A mask is saved with the model, so a phrase must be several people's."""
    owners = (units, np.array(copy_keys(texts)))
    shared = [
        phrase
        for phrase in find_phrases(texts, classes)
        if all(len(set(each[phrase.rows])) >= limits.FEWEST_UNITS for each in owners)
    ]
    return gather_families(shared, classes)


def _suspect(mask: Mask, texts: Sequence[str], classes: Ints, named: bool) -> SuspectPhrase:
    rows = altered_by(mask, texts)
    favoured = favoured_class(rows, classes)
    return SuspectPhrase(mask, rows, association(rows, classes), named, favoured)


def distinct_sample(texts: Sequence[str], seed: int, most: int = _MOST_TEXTS) -> Ints:
    """Copies of one text would look like a stock phrase."""
    rows = np.flatnonzero(~pd.Index(texts, dtype=object).duplicated())
    return np.sort(np.random.default_rng(seed).permutation(rows)[:most])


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
