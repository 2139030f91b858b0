"""What a method learned about the training data. It feeds the report and is never saved."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

import pandas as pd

from comnivore.arrays import Floats
from comnivore.candidates.featurizer import Featurizer
from comnivore.nuisances.nuisance import Source

if TYPE_CHECKING:
    from comnivore.discovery.result import Discovery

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


@dataclass(frozen=True, kw_only=True)
class Findings:
    """The evidence behind a model. Arrays and series have one entry per training row."""

    shortcuts: tuple[Shortcut, ...] = ()
    """Those acted on come first, then the strongest."""
    held_out: Floats | None = None
    """The chosen model's out-of-fold predictions, shaped as `EndModel.predict` shapes them."""
    ordinary_held_out: Floats | None = None
    """The same for ordinary training."""
    groups: pd.Categorical | None = None
    """Label by nuisance or environment; None where the classes are the only groups."""
    groups_given: bool = False
    weights: Floats | None = None
    """The weights that balance the groups, with a mean of 1."""
    tried: pd.DataFrame = field(default_factory=pd.DataFrame)
    """A row per candidate: `candidate` in words, `overall`, `worst_group`, and `chosen`."""
    why_chosen: str = ""
    featurizer: Featurizer | None = None
    """With every candidate set that was tried, where the model keeps only some."""
    discovery: "Discovery | None" = None
    notes: tuple[str, ...] = ()
    """Plain sentences that the user should read, such as a column that leaks the label."""
