"""BERT and the text towers of SigLIP and CLIP, as int8 graphs from `tokens` to one vector."""

from typing import Any

import numpy as np

from comnivore.candidates.hub import WEIGHTS, Checkpoint
from comnivore.candidates.int8.graph import ACTIVATIONS, Affine, Graph
from comnivore.candidates.int8.layers import Stack, read_layers

_SETTINGS = ("num_attention_heads", "layer_norm_eps", "hidden_act", "max_position_embeddings")
# A checkpoint's config.json may leave out what equals its architecture's default.
_DEFAULTS = {
    "bert": (12, 1e-12, "gelu", 512),
    "siglip": (12, 1e-6, "gelu_pytorch_tanh", 64),
    "clip": (8, 1e-5, "quick_gelu", 77),
}
_BERT_NAMES = (
    *("attention.output.LayerNorm", "attention.self.query", "attention.self.key"),
    *("attention.self.value", "attention.output.dense", "output.LayerNorm"),
    *("intermediate.dense", "output.dense"),
)
_POOLING = "1_Pooling/config.json"


def text_settings(checkpoint: Checkpoint) -> dict[str, Any]:
    """The settings of the model, or of its text tower."""
    config = checkpoint.config
    defaults = dict(zip(_SETTINGS, _DEFAULTS.get(config.get("model_type", ""), ()), strict=False))
    return defaults | (config.get("text_config") or config)


def pools_first_token(checkpoint: Checkpoint) -> bool:
    """Whether a sentence encoder was trained on its first token and not on the mean of all."""
    if not checkpoint.optional_file(_POOLING):
        return False
    return bool(checkpoint.settings(_POOLING).get("pooling_mode_cls_token"))


def is_convertible(checkpoint: Checkpoint) -> bool:
    """Whether `convert` knows the model's architecture and can read its weights."""
    config = checkpoint.config
    return (
        config.get("model_type") in _DEFAULTS
        and text_settings(checkpoint)["hidden_act"] in ACTIVATIONS
        and "bfloat16" not in (config.get("dtype"), config.get("torch_dtype"))
        and checkpoint.optional_file(WEIGHTS) is not None
    )


def convert(checkpoint: Checkpoint) -> bytes:
    """The model as a serialised ONNX graph."""
    converter = _Converter(checkpoint)
    if checkpoint.config["model_type"] == "bert":
        return converter.graph.serialise([converter.bert(pools_first_token(checkpoint))])
    return converter.graph.serialise([converter.text_tower()])


class _Converter:
    def __init__(self, checkpoint: Checkpoint) -> None:
        settings = text_settings(checkpoint)
        self.graph = Graph()
        self._is_clip = checkpoint.config["model_type"] == "clip"
        heads, epsilon, activation, _ = (settings[name] for name in _SETTINGS)
        self._stack = Stack(self.graph, heads, epsilon, activation, causal=self._is_clip)
        self._weights = {
            _short(name): np.asarray(array, np.float32)
            for name, array in checkpoint.weights().items()
            if not name.startswith("vision_model")
        }

    def bert(self, first_token: bool) -> str:
        graph, stack = self.graph, self._stack
        x = self._embedded("word_embeddings", "position_embeddings")
        x = graph.op("Add", x, self._weights["embeddings.token_type_embeddings.weight"][0])
        x = stack.norm(x, self._read("embeddings.LayerNorm"))
        # BERT normalises after each branch, where the towers do so before it.
        for layer in read_layers(self._weights, "encoder.layer", _BERT_NAMES):
            projected = (graph.linear(x, each) for each in (layer.query, layer.key, layer.value))
            query, key, value = projected
            change = graph.linear(graph.attention(query, key, value, stack.heads), layer.projection)
            x = stack.norm(graph.op("Add", x, change), layer.attention_norm)
            change = graph.feed_forward(x, layer.widen, layer.narrow, stack.activation)
            x = stack.norm(graph.op("Add", x, change), layer.feed_forward_norm)
        return graph.slice(x, 0, 1, axis=1) if first_token else graph.op("ReduceMean", x, axes=[1])

    def text_tower(self) -> str:
        x = self._embedded("token_embedding", "position_embedding")
        x = self._stack.run(x, read_layers(self._weights, "encoder.layers"))
        x = self._stack.norm(self.graph.slice(x, -1, None, axis=1), self._read("final_layer_norm"))
        head = self._read("text_projection" if self._is_clip else "head")
        return self.graph.op("Add", self.graph.op("MatMul", x, head.weight.T), head.bias)

    def _embedded(self, words: str, positions: str) -> str:
        def look_up(table: str, name: str) -> str:
            indices = self.graph.input(name, np.int64, [1, "length"])
            return self.graph.op("Gather", self._weights[f"embeddings.{table}.weight"], indices)

        return self.graph.op("Add", look_up(words, "tokens"), look_up(positions, "positions"))

    def _read(self, name: str) -> Affine:
        return Affine.read(self._weights, name)


def _short(name: str) -> str:
    """A weight's name without the model's prefix, and without old BERTs' words for a norm's."""
    name = name.removeprefix("bert.").removeprefix("text_model.")
    return name.replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")
