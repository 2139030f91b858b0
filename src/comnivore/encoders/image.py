"""A pretrained model of images: how it wants its pixels, and how its result is read."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from comnivore.arrays import Bools, Floats
from comnivore.encoders.devices import gpu
from comnivore.encoders.hub import Checkpoint, find_checkpoint
from comnivore.encoders.int8.vision import VisionConverter
from comnivore.encoders.networks import Feed, Int8Network, TorchNetwork
from comnivore.encoders.pinned import PinnedModel, Precision
from comnivore.encoders.workers import on_a_worker
from comnivore.errors import InputError
from comnivore.extras import require

DINOV2_SMALL = "facebook/dinov2-small"
SIGLIP = "google/siglip-base-patch16-224"

_PREPROCESSOR = "preprocessor_config.json"
_DEFAULT_SIDE = 224
_IMAGENET_MEAN = (0.485, 0.456, 0.406)
_IMAGENET_STD = (0.229, 0.224, 0.225)


class ImageOutput(NamedTuple):
    """What a model made of one image."""

    embedding: Floats
    tokens: Floats = np.empty(0)
    """From DINOv2 and SigLIP: the last layer's patch tokens, of shape (patches, width)."""
    attention: Floats = np.empty(0)
    """From DINOv2 only: the class token's last attention to each patch, averaged over heads."""


@dataclass(frozen=True)
class ImagePreprocessing:
    """A square of `side` pixels, as `(bytes / 255 - mean) / std` in red, green and blue."""

    side: int
    mean: tuple[float, ...]
    std: tuple[float, ...]

    @classmethod
    def of(cls, checkpoint: Checkpoint) -> "ImagePreprocessing":
        given = (
            checkpoint.settings(_PREPROCESSOR) if checkpoint.optional_file(_PREPROCESSOR) else {}
        )
        size = given.get("crop_size" if given.get("do_center_crop") else "size")
        if isinstance(size, dict):
            size = size.get("height") or size.get("shortest_edge")
        size = size or VisionConverter.settings(checkpoint).get("image_size") or _DEFAULT_SIDE
        shares = given.get("image_mean", _IMAGENET_MEAN), given.get("image_std", _IMAGENET_STD)
        shares = shares if given.get("do_normalize", True) else (0, 1)
        mean, std = (tuple(np.full(3, share, float).tolist()) for share in shares)
        return cls(int(size), mean, std)

    @property
    def in_bytes(self) -> Floats:
        """The mean and the standard deviation, from 0 to 255."""
        return np.array([self.mean, self.std], np.float32) * 255

    def square(self, image: Image.Image) -> NDArray[np.uint8]:
        """Shape (side, side, 3). The image is squeezed, not cropped: corners hold watermarks."""
        return np.asarray(image.resize((self.side, self.side), Image.Resampling.BICUBIC))

    def pixel_values(self, image: Image.Image) -> Floats:
        """Shape (3, side, side), as transformers takes them."""
        mean, std = self.in_bytes
        return np.moveaxis(np.asarray((self.square(image) - mean) / std), -1, 0)


class ImageModel(PinnedModel):
    """Several threads may run it at once."""

    preprocessing_class = ImagePreprocessing

    @classmethod
    def find(cls, name: str | Path, precision: str = "auto") -> Self:
        """With "auto", half precision on a GPU; else int8 for the models that convert."""
        checkpoint = find_checkpoint(name)
        chosen: Precision = "fp32"
        if precision == "auto" and on_a_worker(gpu):
            chosen = "fp16"
        elif precision == "auto" and VisionConverter.can_convert(checkpoint):
            chosen = "int8"
        return cls(checkpoint.name, checkpoint.revision, chosen, ImagePreprocessing.of(checkpoint))

    @cached_property
    def family(self) -> str:
        return self.checkpoint.family

    @property
    def grid(self) -> int:
        """How many patches lie along a side of the square."""
        return int(self.preprocessing.side // self._patch)

    def run(self, images: Sequence[Image.Image], kept: Sequence[Bools | None]) -> list[ImageOutput]:
        """`kept` says which of each image's patches to run, or is None for all. DINOv2 only."""
        outputs = self._load_once(self._load).run(list(map(self._feed, images, kept)))
        return [ImageOutput(*each) for each in outputs]

    @cached_property
    def _patch(self) -> int:
        return int(VisionConverter.settings(self.checkpoint)["patch_size"])

    def _feed(self, image: Image.Image, kept: Bools | None = None) -> Feed:
        if self.precision != "int8":
            tokens = {} if kept is None else {"kept": np.flatnonzero(np.append(True, kept))}
            return {"pixels": self.preprocessing.pixel_values(image), **tokens}
        patch, grid = self._patch, self.grid
        pixels = self.preprocessing.square(image)[: grid * patch, : grid * patch]
        patches = pixels.reshape(grid, patch, grid, patch, 3).swapaxes(1, 2).reshape(grid**2, -1)
        positions = np.arange(grid**2) if kept is None else np.flatnonzero(kept)
        return {"patches": patches[positions], "positions": positions.astype(np.int64)}

    def _load(self) -> Int8Network | TorchNetwork:
        if self.precision != "int8":
            load = partial(_load_torch_model, self.checkpoint)
            return TorchNetwork(load, partial(_forward, self.family), self.precision == "fp16")

        def convert() -> bytes:
            converter = VisionConverter(self.checkpoint, self.grid, *self.preprocessing.in_bytes)
            return converter.convert(map(self._feed, _patterns()))

        return Int8Network(self.identity, convert)


def _patterns() -> Iterator[Image.Image]:
    """Blobs and tiles of colour, which show a model's outlying channels as well as photos do."""
    noise = hashlib.shake_128(b"patterns")
    smooth, sharp = Image.Resampling.BICUBIC, Image.Resampling.NEAREST
    for cells, resampling in ((3, smooth), (8, sharp), (24, smooth)):
        colours = Image.frombytes("RGB", (cells, cells), noise.digest(3 * cells**2))
        yield colours.resize((224, 224), resampling)


def _load_torch_model(checkpoint: Checkpoint, dtype: Any) -> Any:
    options = {"attn_implementation": "eager"} if checkpoint.family == "dinov2" else {}
    projected = "CLIPVisionModelWithProjection"
    loader = projected if projected in checkpoint.config.get("architectures", ()) else "AutoModel"
    model = checkpoint.load(loader, dtype=dtype, **options)
    if model.main_input_name != "pixel_values" and not hasattr(model, "get_image_features"):
        raise InputError(f"{checkpoint.name} is not a model of images.")
    return model


def _forward(family: str, model: Any, pixels: Any, kept: Any = None) -> list[Any]:
    """The fields of an `ImageOutput`, for a batch."""
    pixels = pixels.to(model.dtype)
    if hasattr(model, "get_image_features"):
        features = model.get_image_features(pixel_values=pixels)
        if family == "siglip":
            return [features.pooler_output, features.last_hidden_state]
        return [getattr(features, "pooler_output", features)]
    if family == "dinov2":

        def drop_hidden_patches(module: Any, inputs: Any, tokens: Any) -> Any:
            return tokens if kept is None else tokens.take_along_dim(kept[:, :, None], dim=1)

        with model.embeddings.register_forward_hook(drop_hidden_patches):
            output = model(pixel_values=pixels, output_attentions=True)
        tokens, attention = output.last_hidden_state, output.attentions[-1]
        return [_class_and_mean(tokens), tokens[:, 1:], attention[:, :, 0, 1:].mean(1)]
    output = model(pixel_values=pixels)
    if family == "vit":
        return [_class_and_mean(output.last_hidden_state)]
    for pooled in ("image_embeds", "pooler_output"):
        if output.get(pooled) is not None:
            return [output[pooled].flatten(1)]
    hidden = output.last_hidden_state
    return [hidden.mean((2, 3) if hidden.ndim == 4 else 1)]


def _class_and_mean(tokens: Any) -> Any:
    return require("torch").cat([tokens[:, 0], tokens[:, 1:].mean(1)], dim=1)
