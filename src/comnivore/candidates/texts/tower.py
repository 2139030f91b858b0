"""A pretrained text model, loaded: in int8 without torch, or through transformers."""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from comnivore.arrays import Floats, Ints
from comnivore.candidates.devices import gpu
from comnivore.candidates.extras import require
from comnivore.candidates.hub import Checkpoint
from comnivore.candidates.int8.runtime import session
from comnivore.candidates.texts.conversion import convert, pools_first_token, text_settings
from comnivore.errors import InputError

_MOST_TOKENS = 256


class Tower:
    """One chunk a call, so that a vector is the same alone as in any batch."""

    def __init__(self, checkpoint: Checkpoint, identity: str, int8: bool) -> None:
        self._tokenizer = _tokenizer(checkpoint)
        self._run: Callable[[Ints], Floats] = (
            partial(_run_int8, session(identity, partial(convert, checkpoint)))
            if int8
            else _TorchModel(checkpoint)
        )

    def embed(self, strings: Sequence[str]) -> Floats:
        """Unit vectors. A string that is too long for the model is read in chunks."""
        vectors = []
        for string in strings:
            first = self._tokenizer.encode(string.encode(errors="replace").decode())
            chunks = [np.array([chunk.ids], np.int64) for chunk in (first, *first.overflowing)]
            vectors.append(sum(chunk.size * self._run(chunk).ravel() for chunk in chunks))
        return unit_length(np.array(vectors, np.float32))


def unit_length(vectors: Floats) -> Floats:
    """Each vector divided by its length. Zeros stay zeros."""
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12))


def _tokenizer(checkpoint: Checkpoint) -> Any:
    path = checkpoint.file("tokenizer.json")
    tokenizer = require("tokenizers").Tokenizer.from_file(str(path))
    positions = text_settings(checkpoint).get("max_position_embeddings", _MOST_TOKENS)
    length = min(positions, _MOST_TOKENS)
    tokenizer.enable_truncation(length)
    tokenizer.no_padding()
    if checkpoint.config.get("model_type") == "siglip":
        # SigLIP was trained on padded text, and reads its result off the last pad.
        pad = checkpoint.settings("tokenizer_config.json")["pad_token"]
        tokenizer.enable_padding(length=length, pad_id=tokenizer.token_to_id(pad), pad_token=pad)
    return tokenizer


def _run_int8(graph: Any, tokens: Ints) -> Floats:
    positions = np.arange(tokens.size, dtype=np.int64)[None]
    return np.asarray(graph.run(None, {"tokens": tokens, "positions": positions})[0])


class _TorchModel:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._torch = require("torch")
        model = checkpoint.load("AutoModel", dtype=self._torch.float32)
        self._is_tower = hasattr(model, "get_text_features")
        if model.main_input_name != "input_ids" and not self._is_tower:
            raise InputError(f"{checkpoint.name} is not a model of texts.")
        self._model = (model.get_encoder() if model.config.is_encoder_decoder else model).to(
            gpu() or "cpu"
        )
        self._first_token = not self._is_tower and pools_first_token(checkpoint)
        self._turn = threading.Lock()

    def __call__(self, tokens: Ints) -> Floats:
        with self._turn, self._torch.inference_mode():
            ids = self._torch.from_numpy(tokens).to(self._model.device)
            if self._is_tower:
                vector = self._model.get_text_features(input_ids=ids).pooler_output
            else:
                hidden = self._model(input_ids=ids).last_hidden_state[0]
                vector = hidden[0] if self._first_token else hidden.mean(0)
            return np.asarray(vector.cpu())
