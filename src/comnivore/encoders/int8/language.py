"""BERT and the text models of SigLIP and CLIP, as int8 graphs from `tokens` to one vector."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from comnivore.encoders.hub import Checkpoint
from comnivore.encoders.int8.converter import Architecture, Converter
from comnivore.encoders.int8.layers import read_layers

_BERT_NAMES = (
    *("attention.output.LayerNorm", "attention.self.query", "attention.self.key"),
    *("attention.self.value", "attention.output.dense", "output.LayerNorm"),
    *("intermediate.dense", "output.dense"),
)


class LanguageConverter(Converter):
    architectures: ClassVar = {
        "bert": Architecture("embeddings.word_embeddings.weight", (12, 1e-12, "gelu", 512)),
        "siglip": Architecture("head.weight", (12, 1e-6, "gelu_pytorch_tanh", 64)),
        "clip": Architecture("text_projection.weight", (8, 1e-5, "quick_gelu", 77)),
    }
    section, own_setting = "text_config", "max_position_embeddings"
    prefixes = ("bert", "text_model")

    def __init__(self, checkpoint: Checkpoint, first_token: bool) -> None:
        super().__init__(checkpoint)
        self._first_token = first_token

    def bert(self) -> list[str]:
        graph, stack = self.graph, self._stack
        x = self._embedded("word_embeddings", "position_embeddings")
        x = graph.op("Add", x, self._weight("embeddings.token_type_embeddings.weight")[0])
        x = stack.norm(x, self._read("embeddings.LayerNorm"))
        # BERT normalises after each branch, where SigLIP and CLIP do so before it.
        for layer in read_layers(self._weights, "encoder.layer", _BERT_NAMES):
            projected = (graph.linear(x, each) for each in (layer.query, layer.key, layer.value))
            query, key, value = projected
            change = graph.linear(graph.attention(query, key, value, stack.heads), layer.projection)
            x = stack.norm(graph.op("Add", x, change), layer.attention_norm)
            change = graph.feed_forward(x, layer.widen, layer.narrow, stack.activation)
            x = stack.norm(graph.op("Add", x, change), layer.feed_forward_norm)
        first, mean = graph.slice(x, 0, 1, axis=1), graph.op("ReduceMean", x, axes=[1])
        return [first if self._first_token else mean]

    def siglip(self) -> list[str]:
        return self._last_token_through("head", causal=False)

    def clip(self) -> list[str]:
        return self._last_token_through("text_projection", causal=True)

    def _last_token_through(self, head_name: str, causal: bool) -> list[str]:
        stack, head = replace(self._stack, causal=causal), self._read(head_name)
        x = self._embedded("token_embedding", "position_embedding")
        x = stack.run(x, read_layers(self._weights, "encoder.layers"))
        x = stack.norm(self.graph.slice(x, -1, None, axis=1), self._read("final_layer_norm"))
        return [self.graph.op("Add", self.graph.op("MatMul", x, head.weight.T), head.bias)]

    def _embedded(self, words: str, positions: str) -> str:
        def look_up(table: str, name: str) -> str:
            indices = self.graph.input(name, np.int64, [1, "length"])
            return self.graph.op("Gather", self._weight(f"embeddings.{table}.weight"), indices)

        return self.graph.op("Add", look_up(words, "tokens"), look_up(positions, "positions"))
