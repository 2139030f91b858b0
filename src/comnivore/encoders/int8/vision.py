"""The image models of DINOv2, ViT, SigLIP and CLIP, as int8 graphs.

A graph takes `patches`, the bytes of any of an image's patches, and `positions`, their places
in the grid. It returns the fields of an `ImageOutput`.
"""

import math
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from comnivore.arrays import Floats
from comnivore.encoders.hub import Checkpoint
from comnivore.encoders.int8.converter import Architecture, Converter
from comnivore.encoders.int8.graph import Affine
from comnivore.encoders.int8.layers import Layer, read_layers

_ATTENTION = (
    *("attention.attention.query", "attention.attention.key", "attention.attention.value"),
    "attention.output.dense",
)
_DINOV2_NAMES = ("norm1", *_ATTENTION, "norm2", "mlp.fc1", "mlp.fc2")
_VIT_NAMES = (
    *("layernorm_before", *_ATTENTION),
    *("layernorm_after", "intermediate.dense", "output.dense"),
)


class VisionConverter(Converter):
    architectures: ClassVar = {
        "dinov2": Architecture("encoder.layer.0.mlp.fc1.weight", (12, 1e-6, "gelu", 14)),
        "vit": Architecture("encoder.layer.0.intermediate.dense.weight", (12, 1e-12, "gelu", 16)),
        "siglip": Architecture("head.probe", (12, 1e-6, "gelu_pytorch_tanh", 16)),
        "clip": Architecture("visual_projection.weight", (12, 1e-5, "quick_gelu", 32)),
    }
    section, own_setting = "vision_config", "patch_size"
    prefixes = ("dinov2", "vit", "vision_model")

    def __init__(self, checkpoint: Checkpoint, grid: int, mean: Floats, std: Floats) -> None:
        """The pixels are `grid` patches a side, and are normalised by `mean` and `std`."""
        super().__init__(checkpoint)
        self._grid, self._mean, self._std = grid, mean, std

    def dinov2(self) -> list[str]:
        layers = read_layers(self._weights, "encoder.layer", _DINOV2_NAMES)
        *earlier, last = (self._with_layer_scale(layer, i) for i, layer in enumerate(layers))
        x = self._stack.run(self._vit_tokens(), earlier)
        projected = self._stack.project(x, last)
        embedding, tokens = self._class_and_mean(self._stack.finish(x, projected, last))
        return [embedding, tokens, self._class_attention(*projected[:2], len(last.query.bias))]

    def vit(self) -> list[str]:
        layers = read_layers(self._weights, "encoder.layer", _VIT_NAMES)
        return [self._class_and_mean(self._stack.run(self._vit_tokens(), layers))[0]]

    def siglip(self) -> list[str]:
        graph, stack, read = self.graph, self._stack, self._read
        positions = self._weight("embeddings.position_embedding.weight")
        x = self._patch_tokens(read("embeddings.patch_embedding"), positions)
        x = stack.run(x, read_layers(self._weights, "encoder.layers"))
        x = stack.norm(x, read("post_layernorm"))
        joined = (self._weight(f"head.attention.in_proj_{kind}") for kind in ("weight", "bias"))
        query, key, value = map(Affine, *(np.split(array, 3) for array in joined))
        probe = graph.constant(self._weight("head.probe") @ query.weight.T + query.bias)
        pooled = graph.attention(probe, graph.linear(x, key), graph.linear(x, value), stack.heads)
        pooled = graph.linear(pooled, read("head.attention.out_proj"))
        head = (read(f"head.{name}") for name in ("layernorm", "mlp.fc1", "mlp.fc2"))
        return [graph.reshape(stack.feed_forward(pooled, *head), 1, -1), x]

    def clip(self) -> list[str]:
        graph, stack, read = self.graph, self._stack, self._read
        x = self._class_and_patch_tokens(
            self._weight("embeddings.class_embedding"),
            read("embeddings.patch_embedding"),
            self._weight("embeddings.position_embedding.weight"),
        )
        *earlier, last = read_layers(self._weights, "encoder.layers")
        x = stack.run(stack.norm(x, read("pre_layrnorm")), earlier)
        query, key, value = stack.project(x, last)
        # Only the class token is read, so only it goes through the rest of the last layer.
        x, query = (graph.slice(tokens, 0, 1, axis=1) for tokens in (x, query))
        x = stack.norm(stack.finish(x, (query, key, value), last), read("post_layernorm"))
        return [graph.reshape(graph.linear(x, read("visual_projection")), 1, -1)]

    def _with_layer_scale(self, layer: Layer, index: int) -> Layer:
        """DINOv2 scales each branch's output, which is the same as scaling its last weights."""

        def scaled(branch: Affine, number: int) -> Affine:
            scale = self._weight(f"encoder.layer.{index}.layer_scale{number}.lambda1")
            return Affine(branch.weight * scale[:, None], branch.bias * scale)

        return layer._replace(
            projection=scaled(layer.projection, 1), narrow=scaled(layer.narrow, 2)
        )

    def _vit_tokens(self) -> str:
        return self._class_and_patch_tokens(
            self._weight("embeddings.cls_token"),
            self._read("embeddings.patch_embeddings.projection"),
            self._weight("embeddings.position_embeddings")[0],
        )

    def _class_and_patch_tokens(
        self, class_token: NDArray[Any], projection: Affine, positions: NDArray[Any]
    ) -> str:
        first = (class_token + positions[0]).reshape(1, 1, -1)
        return self.graph.op("Concat", first, self._patch_tokens(projection, positions[1:]), axis=1)

    def _patch_tokens(self, projection: Affine, positions: NDArray[Any]) -> str:
        graph, width = self.graph, len(projection.bias)
        # The normalisation of the pixels is folded into the projection, which stays in fp32.
        kernel = projection.weight.transpose(0, 2, 3, 1) / self._std
        bias = projection.bias - (kernel * self._mean).sum(axis=(1, 2, 3))
        patches = graph.input("patches", np.uint8, ["kept", kernel[0].size])
        floats = graph.op("CastLike", patches, bias)
        x = graph.op("MatMul", floats, kernel.reshape(width, -1).T)
        kept = graph.input("positions", np.int64, ["kept"])
        x = graph.op("Add", x, graph.op("Gather", self._fitted_to_grid(positions + bias), kept))
        return graph.reshape(x, 1, -1, width)

    def _fitted_to_grid(self, positions: NDArray[Any]) -> str:
        side, width = math.isqrt(len(positions)), positions.shape[1]
        planes = positions.T.reshape(1, width, side, side)
        shape = np.array([1, width, self._grid, self._grid], np.int64)
        resized = self.graph.op("Resize", planes, "", "", shape, mode="cubic")
        return self.graph.op("Transpose", self.graph.reshape(resized, width, -1))

    def _class_and_mean(self, x: str) -> tuple[str, str]:
        """The class token beside the mean patch token; and the patch tokens."""
        graph = self.graph
        x = self._stack.norm(x, self._read("layernorm"))
        first, tokens = graph.slice(x, 0, 1, axis=1), graph.slice(x, 1, None, axis=1)
        both = graph.op("Concat", first, graph.op("ReduceMean", tokens, axes=[1]), axis=2)
        return graph.reshape(both, 1, -1), tokens

    def _class_attention(self, query: str, key: str, width: int) -> str:
        graph, heads = self.graph, self._stack.heads
        products = graph.op("Mul", graph.slice(query, 0, 1, axis=1), key)
        by_head = graph.reshape(products, 1, -1, heads, width // heads)
        scores = graph.op("MatMul", by_head, np.full(width // heads, (heads / width) ** 0.5, "f4"))
        shares = graph.op("ReduceMean", graph.op("Softmax", scores, axis=1), axes=[2], keepdims=0)
        return graph.slice(shares, 1, None, axis=1)
