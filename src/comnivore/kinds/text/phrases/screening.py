"""Which of the phrases that go with the label look like shortcuts, and not like honest words.

Most are honest: "bad" in reviews, "goal" in sports news. A model can often do without one of
those, so held-out accuracy alone would mask it, for no gain.
"""

from collections.abc import Sequence

import numpy as np

from comnivore.arrays import Ints
from comnivore.kinds.text.phrases.context import bound_to_context
from comnivore.kinds.text.phrases.suspects import SuspectPhrase
from comnivore.words.keywords import keywords, singular

# Of Cramér's V. Honest words weaken by small steps, so a shortcut stands well above the next.
_LEAST_FOR_STOCK = 0.25
_LEAST_FOR_SHORT = 0.35
_STEP = 1.5
_STRONG = 0.6
_GIVES_LABEL_AWAY = 0.9
_FEWEST_EXCEPTIONS = 2


def worth_a_trial(
    suspects: Sequence[SuspectPhrase], texts: Sequence[str], classes: Ints, names: Sequence[str]
) -> list[SuspectPhrase]:
    """Those of the suspects that stand apart from honest words. `names` are the classes'."""
    honest = bound_to_context(list(filter(_matters, suspects)), texts, classes)
    honest += [each for each in suspects if _says(each, names[each.favoured])]
    others = sorted((each for each in suspects if each not in honest), key=lambda s: -s.strength)
    # Single words never run out: where their list ends, the next would be about as strong.
    weakest = min((each.strength for each in suspects), default=0)
    prominent = [
        *_above_a_step([each for each in others if each.is_stock], last=0),
        *_above_a_step([each for each in others if not each.is_stock], last=weakest),
    ]

    def is_worth_it(each: SuspectPhrase) -> bool:
        if np.count_nonzero(classes[each.rows] != each.favoured) >= _FEWEST_EXCEPTIONS:
            return each in prominent or each.strength >= _STRONG
        return each in prominent and (each.is_stock or each.strength >= _GIVES_LABEL_AWAY)

    return list(filter(is_worth_it, others))


def _says(suspect: SuspectPhrase, name: str) -> bool:
    """Whether the phrase is its class's name, or little more."""
    said, named = ({*map(singular, keywords(text))} for text in (suspect.mask.name, name))
    return not suspect.is_stock and not said.isdisjoint(named)


def _matters(suspect: SuspectPhrase) -> bool:
    return suspect.strength >= (_LEAST_FOR_STOCK if suspect.is_stock else _LEAST_FOR_SHORT)


def _above_a_step(suspects: Sequence[SuspectPhrase], last: float) -> Sequence[SuspectPhrase]:
    """The suspects down to the last one that is much stronger than the next."""
    strengths = [*(each.strength for each in suspects), last]
    steps = [
        count
        for count, each in enumerate(suspects, 1)
        if _matters(each) and each.strength >= _STEP * strengths[count]
    ]
    return suspects[: max(steps, default=0)]
