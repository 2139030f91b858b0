"""One thing that the label should perhaps not depend on."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from comnivore.arrays import Floats

Source = Literal[
    "view", "property", "words", "phrase", "direction", "column", "environment", "custom"
]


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

    def answers_to(self, name: str) -> bool:
        return name.strip().casefold() in {each.casefold() for each in (self.name, *self.words)}
