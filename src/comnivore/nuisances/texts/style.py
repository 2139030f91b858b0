"""How a text is written, whatever it says."""

import re
from collections.abc import Sequence

import numpy as np

from comnivore.nuisances.nuisance import Nuisance

_MARKS = {
    "exclamation marks": re.compile("!"),
    "question marks": re.compile(r"\?"),
    "digits": re.compile(r"\d"),
    "line breaks": re.compile("\n"),
    "other punctuation": re.compile(r"[^\w\s!?]"),
}


def style_nuisances(texts: Sequence[str]) -> list[Nuisance]:
    """The length of each text, and how thick it is with capitals and each kind of mark."""
    lengths = np.array([len(text) for text in texts]) + 1
    counts = {"capitals": [sum(map(str.isupper, text)) for text in texts]}
    counts |= {name: [len(mark.findall(text)) for text in texts] for name, mark in _MARKS.items()}
    # The root keeps a few texts in all capitals from setting the scale.
    values = {"length": np.log(lengths)}
    values |= {name: np.sqrt(np.array(count) / lengths) for name, count in counts.items()}
    return [
        Nuisance(name, "property", value[:, None].astype(np.float32), words=("style",))
        for name, value in values.items()
        if np.ptp(value) > 0
    ]
