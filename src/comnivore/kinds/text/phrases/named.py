"""From a phrase that the user wants avoided to all the ways in which the texts put it."""

from collections.abc import Sequence

import numpy as np

from comnivore.arrays import Bools, Ints
from comnivore.features.scaling import unit_length
from comnivore.kinds.text.phrases.families import Family
from comnivore.kinds.text.phrases.search import association
from comnivore.kinds.text.sentences import SentenceEncoder
from comnivore.kinds.text.views import Mask, Paraphrases
from comnivore.words.splitting import is_stock, phrase_pattern, split_words

_SHARED_WORDS = 0.5
_SIMILAR = 0.6
# The first cosine always counts as a paraphrase; the others only on the label's evidence.
_CLOSENESS = (0.75, 0.7, 0.65, 0.6, 0.55, 0.5, 0.45, 0.4)
_LEAST_GAIN = 0.02


def related_families(
    phrase: str, families: Sequence[Family], encoder: SentenceEncoder | None
) -> list[Family]:
    """The families that hold most of the phrase, or a stock phrase worded or meant alike."""
    words, pattern = split_words(phrase), phrase_pattern(phrase)

    def is_alike(other: str) -> bool:
        ours, theirs = set(words), set(split_words(other))
        if pattern.search(other) or len(ours & theirs) >= _SHARED_WORDS * len(ours | theirs):
            return True
        return encoder is not None and np.dot(*encoder.embed([phrase, other])) >= _SIMILAR

    def is_related(family: Family) -> bool:
        stock = [text for text in family.texts if is_stock(text)]
        (left,) = Mask("", family.texts)([phrase])
        holds_most = len(split_words(left)) < _SHARED_WORDS * len(words)
        return (holds_most and len(family.texts) > 1) or any(map(is_alike, stock))

    return list(filter(is_related, families))


def fit_paraphrases(
    phrases: Sequence[str], texts: Sequence[str], classes: Ints, encoder: SentenceEncoder
) -> tuple[Paraphrases, ...]:
    """The sentences that say what `phrases`, the user's own first, say in other words; if any.

    Looser ones count as long as taking them in ties the whole closer to the label.
    """
    stock = [phrase for phrase in phrases if is_stock(phrase)]
    vectors = encoder.embed([phrases[0], *stock])
    direction = unit_length(vectors[0] + vectors.mean(axis=0))
    rest = Mask("", tuple(stock))(texts)
    cosines = [each @ direction for each in encoder.each_sentence(rest)]
    farthest, nearest = np.array([(each.min(), each.max()) for each in cosines]).T
    literal = altered_by(Mask("", (phrases[0], *stock)), texts)
    chosen, best = 1.0, -np.inf
    for closeness in _CLOSENESS:
        shortened = (farthest < closeness) & (closeness <= nearest)
        strength = association(literal | shortened, classes)
        if strength >= best + _LEAST_GAIN:
            chosen, best = closeness, strength
    # Even where training has no paraphrase of a stock phrase, later texts may.
    wanted = is_stock(phrases[0]) or nearest.max() >= chosen
    return (Paraphrases(encoder, direction, chosen),) if wanted else ()


def altered_by(mask: Mask, texts: Sequence[str]) -> Bools:
    """Which texts have something that the mask takes out."""
    return np.array([before != after for before, after in zip(texts, mask(texts), strict=True)])
