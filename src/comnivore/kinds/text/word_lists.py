"""The usual suspects of English texts, each as a short list of words."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from comnivore.shortcuts.nuisance import Nuisance
from comnivore.words.splitting import split_words

GENDER, IDENTITY, NEGATION = "gendered words", "identity terms", "negation"
_LISTS = {
    GENDER: {
        "female words": "she her hers herself ms mrs woman women girl girls lady ladies",
        "male words": "he him his himself mr man men boy boys gentleman gentlemen",
    },
    IDENTITY: {
        "sexuality": (
            "gay gays lesbian lesbians homosexual homosexuals homosexuality bisexual queer lgbt "
            "lgbtq transgender transsexual heterosexual"
        ),
        "race or religion": (
            "black blacks white whites asian asians african africans latino latina hispanic "
            "mexican mexicans arab arabs immigrant immigrants muslim muslims islam islamic jew "
            "jews jewish christian christians catholic catholics hindu hindus sikh buddhist atheist"
        ),
        "disability": "disabled disability deaf autistic paralyzed paralysed wheelchair",
    },
    # "t" is what is left of "n't".
    NEGATION: {"negated": "no not never nobody nothing none nowhere neither nor cannot t"},
}
WORD_LISTS = tuple(_LISTS)


def word_list_nuisances(texts: Sequence[str], names: Sequence[str]) -> list[Nuisance]:
    """For each of these lists, a text is on the side of which it has the most words."""
    words = [split_words(text) for text in texts]
    return [_nuisance(name, _LISTS[name], words) for name in names]


def _nuisance(name: str, lists: Mapping[str, str], texts: Sequence[Sequence[str]]) -> Nuisance:
    side_of = {word: side for side, each in enumerate(lists.values(), 1) for word in each.split()}
    counts = np.zeros((len(texts), len(lists) + 1))
    for row, words in enumerate(texts):
        for word in filter(side_of.__contains__, words):
            counts[row, side_of[word]] += 1
    sides = counts.argmax(axis=1)
    levels = pd.Categorical.from_codes(sides, ["none", *lists]).remove_unused_categories()
    values = np.eye(len(lists) + 1, dtype=np.float32)[sides]
    return Nuisance(name, "word list", values, levels, words=tuple(side_of), usual=True)
