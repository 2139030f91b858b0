"""What each kind of input hands to the default method."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from comnivore.arrays import Floats
from comnivore.candidates.featurizer import Features, Featurizer
from comnivore.methods.robust.suspects import Suspect
from comnivore.nuisances.nuisance import Nuisance


@dataclass(frozen=True, kw_only=True)
class Candidates:
    """The candidate sets of the training rows, and the nuisances measured on them."""

    featurizer: Featurizer
    sets: Mapping[str, Features]
    ordinary: tuple[str, ...]
    """The sets that ordinary training sees."""
    nuisances: Sequence[Nuisance] = ()
    searched: tuple[Floats, ...] = ()
    """Embeddings in which to look for more nuisances. Discovery reads the first one's nodes."""
    describe: Callable[[Suspect], Suspect | None] = lambda suspect: suspect
    """Puts a suspect into words, or returns None if the words only describe the label."""
    notes: tuple[str, ...] = ()
