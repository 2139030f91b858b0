"""One thing that the label should perhaps not depend on, and what was done about it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from comnivore.arrays import Floats

Source = Literal[
    "view",
    "property",
    "words",
    "phrase",
    "word list",
    "split",
    "column",
    "other column",
    "environment",
    "custom",
]


@dataclass(frozen=True)
class Description:
    """The words, if any, that set each side of a nuisance apart; the most telling first."""

    sides: Sequence[Sequence[str]]
    usual: bool = False
    describes_label: bool = False
    """These two are as for a `Nuisance`."""


Describer = Callable[[pd.Categorical], Description | None]
"""From each row's side to the words for the sides; None if no words fit."""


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
    usual: bool = False
    """It is of a sort that is often a shortcut: the device, the site, the background, gender."""
    describes_label: bool = False
    """Its words are those of a class."""

    def answers_to(self, name: str) -> bool:
        own = self.name, *self.words, *self.name.split(" / ")
        return usual_spelling(name) in map(usual_spelling, own)


Outcome = Literal["treated", "unconfirmed", "left alone", "kept"]
"""treated: the model was made not to rely on it. unconfirmed: the same, but no rows contradict
it, so the data cannot confirm the choice. left alone: it goes with the label, but the evidence
is against acting. kept: the user overruled the suspicion."""
Concern = Literal["", "fails", "untested", "watch"]
"""About a suspect that was left alone. fails: the model does badly on the rows against it.
untested: no rows go against it. watch: a column whose tie to the label moves."""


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
    named: bool = False
    """The user asked for it."""
    concern: Concern = ""
    failure: str = ""
    """How ordinary training does on the rows against it, as a sentence, if it does badly."""

    @property
    def acted_on(self) -> bool:
        """Whether the model was trained not to rely on it."""
        return self.outcome in ("treated", "unconfirmed")


def usual_spelling(name: str) -> str:
    """A nuisance's name, however the user typed it."""
    return name.strip().casefold().replace("color", "colour")


def names_a_split(name: str) -> bool:
    """Whether a name to avoid is that of a hidden split, and no word to look for.

    >>> names_a_split("Group B"), names_a_split("woman / man"), names_a_split("group photo")
    (True, True, False)
    """
    return bool(re.fullmatch(r"group ([a-z])\1*|.+ / .+", usual_spelling(name)))
