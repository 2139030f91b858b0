"""Words for the sides of a hidden split among texts."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from comnivore.arrays import Ints
from comnivore.features.candidate_sets import Features
from comnivore.features.statistics import without_group_means
from comnivore.shortcuts.nuisance import Description
from comnivore.words.keywords import keywords

_WORDS_A_SIDE = 3
# By how much the share of texts that have a word must differ between the sides.
_LEAST_FIT = 0.2


def describe_sides(
    levels: pd.Categorical, counts: Features, terms: Sequence[str], y: Ints
) -> Description | None:
    """The words that one side has far more often than the other, within a class."""
    side = without_group_means(levels.codes[:, None].astype(np.float32), y)[:, 0]
    rises = (counts > 0).T @ side / (side @ side + 1e-9)
    rises[[not (term.isalpha() and keywords(term)) for term in terms]] = 0
    sides = [
        [terms[i] for i in np.argsort(-fits)[:_WORDS_A_SIDE] if fits[i] > _LEAST_FIT]
        for fits in (-rises, rises)
    ]
    return Description(sides) if any(sides) else None
