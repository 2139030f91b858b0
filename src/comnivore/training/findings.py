"""What a method learned about the training data. It feeds the report and is never saved."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import pandas as pd

from comnivore.arrays import Floats, Ints
from comnivore.evaluation.ranking import tried_table
from comnivore.features.candidate_sets import CandidateSet
from comnivore.shortcuts.nuisance import Shortcut

if TYPE_CHECKING:
    from comnivore.causal.result import Discovery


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
    tried: pd.DataFrame = field(default_factory=tried_table)
    """A row for each model that was compared."""
    why_chosen: str = ""
    sets: tuple[CandidateSet, ...] = ()
    """Every candidate set that was tried, where the model keeps only some."""
    discovery: "Discovery | None" = None
    beats_guessing: bool = True
    """False if the held-out predictions do not show it."""
    units: Ints | None = None
    """Which rows were held out together, where more were found to belong than the user said."""
    leaks: tuple[str, ...] = ()
    """The columns that the model may read, and that alone give the label away."""
    notes: tuple[str, ...] = ()
    """Plain sentences that the user should read."""
