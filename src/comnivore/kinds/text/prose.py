"""Whether a column under another name holds free text."""

import numpy as np
import pandas as pd

from comnivore import limits
from comnivore.data.marks import is_text
from comnivore.data.rows import Likeness
from comnivore.words.splitting import split_words

_CELLS_TRIED = 200
_FEWEST_PLAIN_WORDS = 3


def likeness_to_texts(column: pd.Series) -> Likeness | None:
    """Several words a cell, too varied for categories. Names and addresses leave it open."""
    if not is_text(column) or (texts := column.dropna()).empty:
        return None
    sample = [_words(text) for text in texts.iloc[:: max(len(texts) // _CELLS_TRIED, 1)]]
    if np.median(list(map(len, sample))) < 2:
        return None
    counts = texts.value_counts()
    if counts[counts < limits.FEWEST_UNITS].sum() <= len(texts) / 2:
        return None
    plain = [sum(word[0].isalpha() and not word.istitle() for word in words) for words in sample]
    return "surely" if np.mean(plain) >= _FEWEST_PLAIN_WORDS else "perhaps"


def _words(text: str) -> list[str]:
    """Dashes and slashes join the pieces of an id; but some scripts have no spaces."""
    return text.split() if text.isascii() or " " in text else split_words(text)
