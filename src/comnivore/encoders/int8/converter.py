"""What turning a model of images and a model of texts into an int8 graph have in common."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np
from safetensors import SafetensorError, safe_open

from comnivore.encoders.hub import WEIGHTS, Checkpoint
from comnivore.encoders.int8.graph import ACTIVATIONS, Affine, Graph
from comnivore.encoders.int8.layers import Stack
from comnivore.encoders.int8.runtime import start

# Protocol buffers hold at most 2 GB, and a weight takes one byte.
_MOST_WEIGHTS = 1_500_000_000
_SETTINGS = ("num_attention_heads", "layer_norm_eps", "hidden_act")


class Architecture(NamedTuple):
    """A family of models that can be converted."""

    distinctive_weight: str
    """One that only the variant which we convert has: DINOv2 without SwiGLU, for instance."""
    defaults: tuple[Any, ...]
    """A checkpoint's config.json may leave out the settings that equal these."""


class Converter:
    """A subclass has a method for each family, which fills `graph` and names its outputs."""

    architectures: ClassVar[Mapping[str, Architecture]]
    section: ClassVar[str]
    """Of an image-text model's config.json."""
    own_setting: ClassVar[str]
    """The last of each architecture's defaults."""
    prefixes: ClassVar[tuple[str, ...]]
    """What a classifier or an image-text model puts before the weights' names."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._family, self._settings = checkpoint.family, self.settings(checkpoint)
        self._weights = {self._short(name): array for name, array in checkpoint.weights().items()}

    @classmethod
    def settings(cls, checkpoint: Checkpoint) -> dict[str, Any]:
        """Of the model, or of this half of an image-text model."""
        known = cls.architectures.get(checkpoint.family)
        defaults = zip((*_SETTINGS, cls.own_setting), known.defaults if known else (), strict=False)
        return dict(defaults) | (checkpoint.config.get(cls.section) or checkpoint.config)

    @classmethod
    def can_convert(cls, checkpoint: Checkpoint) -> bool:
        """Whether the architecture is known and the weights can be read."""
        known = cls.architectures.get(checkpoint.family)
        if not known or not (path := checkpoint.optional_file(WEIGHTS)):
            return False
        try:
            with safe_open(path, "numpy") as file:
                arrays = {cls._short(name): file.get_slice(name) for name in file.offset_keys()}
                return (
                    known.distinctive_weight in arrays
                    and cls.settings(checkpoint)["hidden_act"] in ACTIVATIONS
                    and all(array.get_dtype() != "BF16" for array in arrays.values())
                    and sum(math.prod(each.get_shape()) for each in arrays.values()) < _MOST_WEIGHTS
                )
        except SafetensorError:
            return False

    def convert(self, samples: Iterable[Mapping[str, Any]] = ()) -> bytes:
        """The serialised graph, with its channels balanced on any sample inputs."""
        outputs = self._build(Graph())
        if samples := list(samples):
            trial = start(self.graph.serialise(self.graph.balanced))
            runs = [[np.abs(x).max(axis=(0, 1)) for x in trial.run(None, each)] for each in samples]
            outputs = self._build(
                Graph([np.max(peaks, axis=0) for peaks in zip(*runs, strict=True)])
            )
        return self.graph.serialise(outputs)

    def _build(self, graph: Graph) -> list[str]:
        self.graph = graph
        self._stack = Stack(graph, *(self._settings[name] for name in _SETTINGS))
        return list(getattr(self, self._family)())

    def _weight(self, name: str) -> Any:
        return np.asarray(self._weights[name], np.float32)

    def _read(self, name: str) -> Affine:
        return Affine.read(self._weights, name)

    @classmethod
    def _short(cls, name: str) -> str:
        """A weight's name without its prefix, and without old BERTs' words for a norm's."""
        prefix, _, rest = name.partition(".")
        name = rest if prefix in cls.prefixes else name
        return name.replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")
