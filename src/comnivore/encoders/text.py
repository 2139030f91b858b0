"""A pretrained model of texts: how it wants its tokens, and how its result is read."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np

from comnivore.arrays import Floats
from comnivore.encoders.cache import EmbeddingCache
from comnivore.encoders.hub import Checkpoint, find_checkpoint
from comnivore.encoders.int8.language import LanguageConverter
from comnivore.encoders.networks import Int8Network, TorchNetwork
from comnivore.encoders.pinned import PinnedModel, Precision
from comnivore.encoders.workers import map_blocks
from comnivore.errors import InputError
from comnivore.features.scaling import unit_length
from comnivore.progress import track

MINILM = "sentence-transformers/all-MiniLM-L6-v2"

_POOLING = "1_Pooling/config.json"
_MOST_TOKENS = 256
_STRINGS_A_BLOCK = 64


@dataclass(frozen=True)
class TextPreprocessing:
    """A string is read in chunks of `most_tokens`, and the tokens of each are pooled."""

    most_tokens: int
    pooling: Literal["mean", "first token", "head"]
    """An image-text model has a head of its own."""

    @classmethod
    def of(cls, checkpoint: Checkpoint) -> "TextPreprocessing":
        positions = LanguageConverter.settings(checkpoint).get("max_position_embeddings")
        most_tokens = min(positions or _MOST_TOKENS, _MOST_TOKENS)
        if checkpoint.reads_images:
            return cls(most_tokens, "head")
        given = checkpoint.settings(_POOLING) if checkpoint.optional_file(_POOLING) else {}
        return cls(most_tokens, "first token" if given.get("pooling_mode_cls_token") else "mean")


class TextModel(PinnedModel):
    """One chunk a call, so that a vector is the same alone as in any batch."""

    preprocessing_class = TextPreprocessing

    @classmethod
    def find(cls, name: str | Path, precision: str = "auto") -> Self:
        """With "auto", int8 for the models that convert."""
        checkpoint = find_checkpoint(name)
        if not checkpoint.reads_texts:
            raise InputError(f"{name} is not a model of texts.")
        fast = precision == "auto" and LanguageConverter.can_convert(checkpoint)
        chosen: Precision = "int8" if fast else "fp32"
        return cls(checkpoint.name, checkpoint.revision, chosen, TextPreprocessing.of(checkpoint))

    def embed(self, strings: Sequence[str]) -> Floats:
        """A unit vector for each string as a whole. They are cached."""
        cache = EmbeddingCache(self.identity)
        distinct = list(dict.fromkeys(strings))
        stored, found = cache.fetch([_digest(string) for string in distinct])
        vectors = dict(zip(distinct, stored, strict=True))
        missing, size = [distinct[i] for i in np.flatnonzero(~found)], _STRINGS_A_BLOCK
        if blocks := [missing[start : start + size] for start in range(0, len(missing), size)]:
            results = track(map_blocks(self._embed, blocks), f"Encoding ({self.name})", len(blocks))
            for block, result in zip(blocks, results, strict=True):
                cache.store([_digest(string) for string in block], result)
                vectors.update(zip(block, result, strict=True))
        return np.array([vectors[string] for string in strings])

    def _embed(self, strings: Sequence[str]) -> Floats:
        tokenizer, network = self._load_once(lambda: (self._tokenizer(), self._network()))

        def run(ids: list[int]) -> Floats:
            tokens, positions = np.array([[ids], [range(len(ids))]], np.int64)
            ((vector,),) = network.run([{"tokens": tokens, "positions": positions}])
            return np.asarray(len(ids) * vector.ravel())

        encoded = (tokenizer.encode(each.encode(errors="replace").decode()) for each in strings)
        vectors = [sum(run(chunk.ids) for chunk in (each, *each.overflowing)) for each in encoded]
        return unit_length(np.array(vectors, np.float32))

    def _tokenizer(self) -> Any:
        checkpoint, length = self.checkpoint, self.preprocessing.most_tokens
        tokenizer = checkpoint.tokenizer()
        tokenizer.enable_truncation(length)
        tokenizer.no_padding()
        if checkpoint.family == "siglip":
            # SigLIP was trained on padded text, and reads its result off the last pad.
            pad = checkpoint.settings("tokenizer_config.json")["pad_token"]
            tokenizer.enable_padding(
                length=length, pad_id=tokenizer.token_to_id(pad), pad_token=pad
            )
        return tokenizer

    def _network(self) -> Int8Network | TorchNetwork:
        checkpoint, pooling = self.checkpoint, self.preprocessing.pooling
        if self.precision == "int8":
            first_token = pooling == "first token"
            return Int8Network(
                self.identity, lambda: LanguageConverter(checkpoint, first_token).convert()
            )
        return TorchNetwork(partial(_load_torch_model, checkpoint), partial(_forward, pooling))


def _load_torch_model(checkpoint: Checkpoint, dtype: Any) -> Any:
    model = checkpoint.load("AutoModel", dtype=dtype)
    if model.main_input_name != "input_ids" and not hasattr(model, "get_text_features"):
        raise InputError(f"{checkpoint.name} is not a model of texts.")
    return model.get_encoder() if model.config.is_encoder_decoder else model


def _forward(pooling: str, model: Any, tokens: Any, positions: Any) -> list[Any]:
    if pooling == "head":
        return [model.get_text_features(input_ids=tokens[0]).pooler_output]
    hidden = model(input_ids=tokens[0]).last_hidden_state
    return [hidden[:, 0] if pooling == "first token" else hidden.mean(1)]


def _digest(string: str) -> str:
    return hashlib.sha256(string.encode(errors="replace")).hexdigest()[:32]
