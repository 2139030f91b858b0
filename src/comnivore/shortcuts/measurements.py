"""What the kinds of part hand to the pipeline."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from comnivore.arrays import Floats
from comnivore.features.candidate_sets import CandidateSet, Features
from comnivore.shortcuts.nuisance import Describer, Nuisance, Shortcut


@dataclass(frozen=True)
class Searched:
    """Candidate sets in which to look for hidden splits, and what puts those into words."""

    sets: tuple[str, ...]
    describer: Describer | None = None
    own_sets: tuple[str, ...] = ()
    """These two are as for a `Nuisance`."""


@dataclass(frozen=True, kw_only=True)
class Measurements:
    """The candidate sets of the training rows, and the nuisances measured on them."""

    sets: tuple[CandidateSet, ...]
    features: Mapping[str, Features]
    """Of each set, by name."""
    ordinary: tuple[str, ...]
    """The sets that ordinary training reads."""
    ruled_out: tuple[str, ...] = ()
    """The sets that only ordinary training may read, since they hold a column that was dropped."""
    exact_remedies: tuple[str, ...] = ()
    """The sets that differ from others only in lacking a nuisance: of use if it is a shortcut."""
    mixed_units: tuple[str, ...] = ()
    """The sets in which a column that varies little may only be in a larger unit."""
    no_distance: tuple[str, ...] = ()
    """The sets whose columns are too unlike for a distance between rows to mean anything."""
    nuisances: tuple[Nuisance, ...] = ()
    searched: tuple[Searched, ...] = ()
    name_scores: tuple[Floats, ...] = ()
    """From each encoder that can tell: every row's likeness to the name of each class."""
    settled: tuple[Shortcut, ...] = ()
    """The suspects that a kind's own tests have decided."""
    environments_tested: bool = False
    """Those tests have already told what moves between environments from what holds."""
    graphs: tuple[Callable[[], Any], ...] = ()
    """Each finds a causal graph of named columns, or None."""
    notes: tuple[str, ...] = ()

    leaks: tuple[str, ...] = ()
    """The columns that alone give the label away."""

    @property
    def likeness_to_names(self) -> Floats | None:
        scores = [each / (each.std(axis=0).mean() or 1) for each in self.name_scores]
        return np.sum(scores, axis=0) if scores else None

    @property
    def allowed(self) -> list[str]:
        """The sets that the final model may read."""
        return [name for name in self.features if name not in self.ruled_out]

    @classmethod
    def join(cls, several: Sequence["Measurements"]) -> "Measurements":
        """What a view removes from one part is not in the other parts either."""
        features = {name: each for one in several for name, each in one.features.items()}

        def widened(one: Measurements, nuisance: Nuisance) -> Nuisance:
            others = [
                name for name in features if name not in one.features and nuisance.absent_from
            ]
            return replace(
                nuisance, absent_from=(*nuisance.absent_from, *others), own_sets=tuple(one.features)
            )

        joined: dict[str, Any] = {
            field.name: tuple(item for one in several for item in getattr(one, field.name))
            for field in fields(cls)
            if field.name != "environments_tested"
        }
        joined["nuisances"] = tuple(widened(one, each) for one in several for each in one.nuisances)
        joined["searched"] = tuple(
            replace(each, own_sets=tuple(one.features)) for one in several for each in one.searched
        )
        joined["environments_tested"] = all(one.environments_tested for one in several)
        joined["features"] = features
        return cls(**joined)
