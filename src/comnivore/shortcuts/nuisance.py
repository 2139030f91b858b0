"""One thing that the label should perhaps not depend on, and what was done about it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from comnivore.arrays import Floats

Source = Literal[
    "view", "property", "words", "phrase", "direction", "column", "environment", "custom"
]
Describer = Callable[[pd.Categorical], Sequence[Sequence[str]] | None]
"""From each row's side to the words for each side; None if they only describe the label."""


@dataclass(frozen=True)
class Nuisance:
    """A measurement of every training row, made without its label."""

    name: str
    """As the user reads it, and as `keep` spells it: "background", "man / woman"."""
    source: Source
    values: Floats
    """Shape (n, k)."""
    levels: pd.Categorical | None = None
    """Each row's side of the nuisance, where that is plain. Otherwise it is inferred."""
    named: bool = False
    """The user asked for it, so it is acted on whatever that costs."""
    words: tuple[str, ...] = ()
    """Words or phrases that describe it; `keep` matches these too."""
    absent_from: tuple[str, ...] = ()
    """The candidate sets whose view removes it. A model on those alone needs no other remedy."""
    own_sets: tuple[str, ...] = ()
    """The candidate sets of the part that it was measured on. Empty means all."""
    describer: Describer | None = None
    may_move: bool = False
    """A tie to the label that differs between environments is no evidence against it."""

    def answers_to(self, name: str) -> bool:
        return usual_spelling(name) in map(usual_spelling, (self.name, *self.words))


Outcome = Literal["treated", "unconfirmed", "left alone", "kept"]
"""treated: the model was made not to rely on it. unconfirmed: the same, but no rows contradict
it, so the data cannot confirm the choice. left alone: it goes with the label, but the evidence
is against acting. kept: the user overruled the suspicion."""


@dataclass(frozen=True, kw_only=True)
class Shortcut:
    """A suspected shortcut, and what was done about it."""

    name: str
    source: Source | Literal["feature"]
    """"feature" is a table's column whose relation to the label moves; `name` is the column."""
    outcome: Outcome
    strength: float
    """How strongly it goes with the label, from 0 to 1."""
    reason: str
    """One plain sentence: what was done and why, with the cost where there was one."""
    levels: pd.Categorical | None = None
    """Each training row's side of the shortcut, named for people."""
    words: tuple[str, ...] = ()
    """Words that describe it; for texts, the phrases to highlight."""

    @property
    def acted_on(self) -> bool:
        """Whether the model was trained not to rely on it."""
        return self.outcome in ("treated", "unconfirmed")


def usual_spelling(name: str) -> str:
    """A nuisance's name, however the user typed it."""
    return name.strip().casefold().replace("color", "colour")
