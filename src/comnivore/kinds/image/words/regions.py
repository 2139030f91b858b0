"""An embedding for each region of a picture, from SigLIP's one pass over all of it."""

from functools import cache

import numpy as np
from safetensors import safe_open

from comnivore.arrays import Floats
from comnivore.encoders.hub import WEIGHTS
from comnivore.encoders.int8.graph import Affine
from comnivore.features.scaling import unit_length
from comnivore.kinds.image.picture import Picture
from comnivore.kinds.image.pretrained import Pretrained

_HEAD = "vision_model.head."
_EPSILON = 1e-6


def embed_regions(encoder: Pretrained, picture: Picture, side: int) -> Floats:
    """Shape (side * side, d), row by row.

    The pooling head reads each token alone, which keeps a region's embedding about that region.
    """
    whole = picture if picture.keep is None else Picture(picture.flattened())
    tokens = np.asarray(encoder.outputs([whole])[0].tokens)
    grid = round(len(tokens) ** 0.5)
    band = ((np.arange(grid) + 0.5) * side / grid).astype(int)
    members = np.arange(side**2)[:, None] == (band[:, None] * side + band).ravel()
    return unit_length(members @ _through_head(tokens, _head(encoder)))


def _through_head(tokens: Floats, head: list[Affine]) -> Floats:
    """Attention over one token just hands on its value."""
    value, projection, norm, widen, narrow = head
    x = _linear(_linear(tokens, value), projection)
    normed = (x - x.mean(axis=1, keepdims=True)) / np.sqrt(x.var(axis=1, keepdims=True) + _EPSILON)
    wide = _linear(normed * norm.weight + norm.bias, widen)
    gelu = wide / 2 * (1 + np.tanh((2 / np.pi) ** 0.5 * wide * (1 + 0.044715 * wide * wide)))
    return x + _linear(gelu, narrow)


def _linear(x: Floats, layer: Affine) -> Floats:
    return x @ layer.weight.T + layer.bias


@cache
def _head(encoder: Pretrained) -> list[Affine]:
    with safe_open(encoder.checkpoint.file(WEIGHTS), "numpy") as file:
        names = [name for name in file.offset_keys() if name.startswith(_HEAD)]
        weights = {name.removeprefix(_HEAD): file.get_tensor(name) for name in names}
    for kind in ("weight", "bias"):
        weights[f"value.{kind}"] = np.split(weights[f"attention.in_proj_{kind}"], 3)[2]
    layers = ("value", "attention.out_proj", "layernorm", "mlp.fc1", "mlp.fc2")
    return [Affine.read(weights, name) for name in layers]
