"""Whether a phrase belongs to its text, or is only attached to it.

Among the reviews of one class, those that say "bad" differ in their other words too. Those that
carry a tag or a signature do not.
"""

from collections.abc import Sequence

import numpy as np

from comnivore.arrays import Bools, Floats, Ints
from comnivore.features.candidate_sets import Features
from comnivore.features.statistics import without_group_means
from comnivore.kinds.text.phrases.suspects import SuspectPhrase, distinct_sample, joint_mask
from comnivore.kinds.text.tfidf import fit_tfidf

_MOST_TEXTS = 3_000
_MOSTLY_LEFT = 0.75
_SHUFFLES = 50
_STANDARD_ERRORS = 3.5
# The shuffled statistic has a long upper tail.
_SHUFFLED_ERRORS = 5


def bound_to_context(
    suspects: Sequence[SuspectPhrase], texts: Sequence[str], classes: Ints
) -> list[SuspectPhrase]:
    """The suspects whose presence, given the class, depends on the rest of the text."""
    if not suspects:
        return []
    rows = distinct_sample(texts, 0, _MOST_TEXTS)
    texts = [texts[row] for row in rows]
    rest = joint_mask("", [each.mask for each in suspects])(texts)
    lengths = np.array([list(map(len, texts)), list(map(len, rest))])
    counts, classes = fit_tfidf(rest).encode(rest), classes[rows]

    def is_bound(suspect: SuspectPhrase) -> bool:
        present, own = suspect.rows[rows], classes == suspect.favoured
        leaning = without_group_means(_leaning(counts, own)[:, None], classes)[:, 0]
        if any(_differs(leaning[side], present[side]) for side in (own, ~own)):
            return True
        # A long text has room for a template, whose rarer wordings escape the mask and are alike.
        before, after = lengths[:, present].sum(axis=1)
        if suspect.is_stock and after > _MOSTLY_LEFT * before:
            return False
        return _are_alike(
            counts, without_group_means(1.0 * present[:, None], classes)[:, 0], classes
        )

    return list(filter(is_bound, suspects))


def _leaning(counts: Features, own: Bools) -> Floats:
    """How much more each text is like the other texts of one class than like all the rest."""
    weights = np.where(own, 1 / max(own.sum(), 1), -1 / max((~own).sum(), 1))
    return np.asarray(counts @ (weights @ counts) - weights * counts.power(2).sum(axis=1))


def _differs(values: Floats, rows: Bools) -> bool:
    """Whether the mean of `rows` differs from that of the others, beyond chance."""
    if rows.all() or not rows.any():
        return False
    error = values.std() * np.sqrt(1 / rows.sum() + 1 / (~rows).sum())
    return bool(abs(values[rows].mean() - values[~rows].mean()) > _STANDARD_ERRORS * error + 1e-6)


def _are_alike(counts: Features, presence: Floats, classes: Ints) -> bool:
    """Whether texts that agree in `presence` share more words than after shuffles within class."""
    noise = np.random.default_rng(0).random((len(classes), _SHUFFLES))
    shuffled = np.empty_like(noise)
    shuffled[np.argsort(classes)] = presence[np.argsort(classes[:, None] + noise, axis=0)]
    columns = np.column_stack([presence, shuffled])
    likeness = ((counts.T @ columns) ** 2).sum(axis=0) - counts.power(2).sum(axis=1) @ columns**2
    found, chance = likeness[0], likeness[1:]
    return bool(found > chance.mean() + _SHUFFLED_ERRORS * chance.std() + 1e-6)
