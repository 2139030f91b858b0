"""A frozen model from Hugging Face or a local folder, at a pinned revision and precision."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal

from comnivore.encoders.hub import Checkpoint, find_checkpoint
from comnivore.storage.records import Record

Precision = Literal["int8", "fp16", "fp32"]

# Raise this with any change to pooling or quantisation: it renews the cache.
_RECIPE = 2

_loaded: dict[tuple[type, str], Any] = {}
_loading = threading.Lock()


@dataclass(frozen=True)
class PinnedModel:
    """The weights are loaded when there is first something to encode, once a process."""

    name: str
    revision: str
    precision: Precision
    recorded_preprocessing: Any
    """None in a model that was first saved in format 1, which left it to the checkpoint."""

    preprocessing_class: ClassVar[Any]

    @property
    def checkpoint(self) -> Checkpoint:
        return find_checkpoint(self.name, self.revision)

    @cached_property
    def preprocessing(self) -> Any:
        return self.recorded_preprocessing or self.preprocessing_class.of(self.checkpoint)

    @cached_property
    def identity(self) -> str:
        """Everything but the input that its vectors depend on."""
        return f"{_RECIPE} {self.revision} {self.precision} {vars(self.preprocessing)}"

    def _load_once(self, load: Callable[[], Any]) -> Any:
        with _loading:
            if (key := (type(self), self.identity)) not in _loaded:
                _loaded[key] = load()
            return _loaded[key]


def pinned_record(type: str, cls: Any) -> Record:
    return Record(
        type, cls, "name", "revision", "precision", preprocessing="recorded_preprocessing"
    )
