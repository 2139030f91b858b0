"""A DINOv2 of one layer, with the same made-up weights on every machine."""

import hashlib
import json

import numpy as np
from safetensors.numpy import save_file

NAME = "tiny/dinov2"
REVISION = "1" * 40
WIDTH, PATCH, SIDE = 8, 4, 16

_CONFIG = {"model_type": "dinov2", "patch_size": PATCH, "num_attention_heads": 2}
_LAYER = "encoder.layer.0."
_WITH_BIAS = {
    "embeddings.patch_embeddings.projection": (WIDTH, 3, PATCH, PATCH),
    **{f"{_LAYER}attention.attention.{each}": (WIDTH, WIDTH) for each in ("query", "key", "value")},
    **{_LAYER + each: (WIDTH, WIDTH) for each in ("attention.output.dense", "mlp.fc1", "mlp.fc2")},
    **dict.fromkeys([f"{_LAYER}norm1", f"{_LAYER}norm2", "layernorm"], (WIDTH,)),
}
_SHAPES = {
    "embeddings.cls_token": (1, 1, WIDTH),
    "embeddings.position_embeddings": (1, 1 + (SIDE // PATCH) ** 2, WIDTH),
    **{f"{_LAYER}layer_scale{number}.lambda1": (WIDTH,) for number in (1, 2)},
    **{f"{name}.weight": shape for name, shape in _WITH_BIAS.items()},
    **{f"{name}.bias": (WIDTH,) for name in _WITH_BIAS},
}


def put_in_hub_cache(cache):
    """Lay it out as a download, so that a model records a name and not a path."""
    repository = cache / f"models--{NAME.replace('/', '--')}"
    folder = repository / "snapshots" / REVISION
    folder.mkdir(parents=True)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(REVISION)
    (folder / "config.json").write_text(json.dumps(_CONFIG))
    (folder / "preprocessor_config.json").write_text(json.dumps({"size": SIDE}))
    save_file({name: _weights(name) for name in _SHAPES}, folder / "model.safetensors")


def _weights(name):
    noise = hashlib.shake_128(name.encode()).digest(int(np.prod(_SHAPES[name])))
    return np.frombuffer(noise, np.int8).reshape(_SHAPES[name]) / np.float32(128)
