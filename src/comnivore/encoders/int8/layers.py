"""The layers of a transformer that normalises before attention, as DINOv2, ViT and CLIP do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count, takewhile
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from comnivore.encoders.int8.graph import Affine, Graph

CLIP_NAMES = (
    *("layer_norm1", "self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    *("self_attn.out_proj", "layer_norm2", "mlp.fc1", "mlp.fc2"),
)
"""What CLIP and SigLIP checkpoints call the fields of a `Layer`, for images and texts."""


class Layer(NamedTuple):
    """The weights of one layer."""

    attention_norm: Affine
    query: Affine
    key: Affine
    value: Affine
    projection: Affine
    feed_forward_norm: Affine
    widen: Affine
    narrow: Affine


def read_layers(
    weights: Mapping[str, NDArray[Any]], prefix: str, names: Sequence[str] = CLIP_NAMES
) -> list[Layer]:
    """The layers `prefix.0`, `prefix.1` and so on."""
    depth = takewhile(lambda i: f"{prefix}.{i}.{names[0]}.weight" in weights, count())
    return [Layer(*(Affine.read(weights, f"{prefix}.{i}.{name}") for name in names)) for i in depth]


@dataclass(frozen=True)
class Stack:
    """Adds layers to a graph."""

    graph: Graph
    heads: int
    epsilon: float
    activation: str
    causal: bool = False

    def run(self, x: str, layers: Sequence[Layer]) -> str:
        """The tokens after all of `layers`."""
        for layer in layers:
            x = self.finish(x, self.project(x, layer), layer)
        return x

    def project(self, x: str, layer: Layer) -> tuple[str, str, str]:
        """The first half of a layer: its queries, keys and values."""
        parts = (layer.query, layer.key, layer.value)
        joined = Affine(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))
        all_three = self.graph.linear(*self._balance(x, layer.attention_norm, joined))
        width = len(layer.query.bias)
        query, key, value = (
            self.graph.slice(all_three, i * width, (i + 1) * width, axis=2) for i in range(3)
        )
        return query, key, value

    def finish(self, x: str, projected: tuple[str, str, str], layer: Layer) -> str:
        """The second half of a layer: attention and the feed-forward network."""
        attended = self.graph.attention(*projected, self.heads, self.causal)
        x = self.graph.op("Add", x, self.graph.linear(attended, layer.projection))
        return self.feed_forward(x, layer.feed_forward_norm, layer.widen, layer.narrow)

    def feed_forward(self, x: str, norm: Affine, widen: Affine, narrow: Affine) -> str:
        change = self.graph.feed_forward(*self._balance(x, norm, widen), narrow, self.activation)
        return self.graph.op("Add", x, change)

    def norm(self, x: str, norm: Affine) -> str:
        return self.graph.layer_norm(x, norm, self.epsilon)

    def _balance(self, x: str, norm: Affine, layer: Affine) -> tuple[str, Affine]:
        return self.graph.balance(x, norm, self.epsilon, layer)
