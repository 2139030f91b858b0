"""How a text is written, whatever it says."""

import re
from collections.abc import Sequence

import numpy as np

from comnivore.shortcuts.nuisance import Nuisance

LENGTH = "length"
STYLE = "style"
_MARKS = [re.compile(mark) for mark in ("!", r"\?", r"\d", "\n", r"[^\w\s!?]")]


def style_nuisances(texts: Sequence[str]) -> list[Nuisance]:
    """The length of each text, and how thick it is with capitals and each kind of mark."""
    lengths = np.array([[len(text) + 1] for text in texts])
    counts = [
        [sum(map(str.isupper, text)), *(len(mark.findall(text)) for mark in _MARKS)]
        for text in texts
    ]
    nuisances = [
        Nuisance(LENGTH, "property", np.log(lengths), usual=True),
        # The root keeps a few texts in all capitals from setting the scale.
        Nuisance(STYLE, "property", np.sqrt(np.array(counts) / lengths), usual=True),
    ]
    return [each for each in nuisances if np.ptp(each.values, axis=0).any()]
