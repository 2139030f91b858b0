"""Which texts are one person's words, copied."""

from collections import Counter
from collections.abc import Hashable, Sequence

from comnivore import limits
from comnivore.words.splitting import split_words, tidy

_MOST_STOCK_ANSWERS = 10


def copy_keys(texts: Sequence[str]) -> Sequence[Hashable]:
    """Copies share a key, whatever their case, spacing and punctuation.

    Where all texts are a few stock answers, many people gave each, and none is a copy.
    """
    keys = [hash(tuple(split_words(tidy(text))) or text.strip()) for text in texts]
    counts = Counter(keys).values()
    is_stock = len(counts) <= _MOST_STOCK_ANSWERS and min(counts) >= limits.FEWEST_UNITS
    return range(len(texts)) if is_stock else keys
