"""What a kind of part offers. A new one is a subclass and a call to `registry.register`."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Literal

from PIL import Image

from comnivore.data.rows import Part, PartReader
from comnivore.data.training_set import TrainingSet
from comnivore.features.candidate_sets import CandidateSet, encode
from comnivore.progress import stage
from comnivore.settings import Settings
from comnivore.shortcuts.measurements import Measurements, Searched
from comnivore.storage.records import Record


class Kind(PartReader):
    """Only `name`, `noun`, `read`, `candidate_sets` and, to be saved, `records` are needed.

    The methods that take `parts` get all of a row's parts of this kind, such as both texts.
    """

    records: ClassVar[Sequence[Record]] = ()
    """How its encoders and views are saved."""
    takes_encoders: ClassVar[bool] = False
    """Whether the user may choose its encoders and views, and name words to avoid in it."""
    named_nuisances: ClassVar[Sequence[str]] = ()
    """The nuisances that it always measures, which `avoid` may name."""
    shown_as: ClassVar[Literal["picture", "passage"] | None] = None

    @abstractmethod
    def candidate_sets(
        self, parts: Sequence[Part], settings: Settings, training: TrainingSet | None
    ) -> list[CandidateSet]:
        """The sets that `settings` ask for, or the default ones. `embed` has no training set."""

    def measure(
        self, parts: Sequence[Part], settings: Settings, training: TrainingSet
    ) -> Measurements:
        """The encoded sets, and the nuisances beside them. By default they are searched."""
        sets = self.candidate_sets(parts, settings, training)
        with stage("encoding"):
            features = encode(training.rows, sets)
        searched = (Searched(tuple(features)),)
        return Measurements(
            sets=tuple(sets), features=features, ordinary=tuple(features), searched=searched
        )

    def suits(self, choice: Any, option: Literal["encoders", "views"]) -> bool:
        """Whether a name given for an encoder or a view is meant for this kind."""
        return False

    def options_used(self, settings: Settings) -> set[str]:
        """Which of the settings that not every kind reads have an effect on this one."""
        return {"nodes", "voters"}

    def show(self, cell: Any) -> Image.Image | str:
        """A cell for the report, as `shown_as` says."""
        return str(cell)

    def show_views(self, cell: Any, sets: Sequence[CandidateSet]) -> dict[str, Image.Image]:
        """A picture as it is and under each of the sets' views, by the view's name."""
        return {}
