"""What the two ways of running a pretrained image model, int8 and torch, have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from comnivore.arrays import Floats
from comnivore.candidates.hub import Checkpoint
from comnivore.candidates.images.picture import Picture

_PREPROCESSOR = "preprocessor_config.json"
_DEFAULT_SIDE = 224
_IMAGENET_MEAN = (0.485, 0.456, 0.406)
_IMAGENET_STD = (0.229, 0.224, 0.225)


class Pass(NamedTuple):
    """What a model made of one picture."""

    embedding: Floats
    tokens: Floats = np.empty(0)
    """From DINOv2 and SigLIP: the last layer's patch tokens, of shape (patches, width)."""
    attention: Floats = np.empty(0)
    """From DINOv2 only: the class token's last attention to each patch, averaged over heads."""


class Tower(Protocol):
    """A pretrained image model, loaded."""

    def run(self, pictures: Sequence[Picture]) -> list[Pass]: ...


@dataclass(frozen=True)
class Intake:
    """How a model wants its pixels: a square, as `(bytes - mean) / std`."""

    side: int
    mean: Floats
    std: Floats

    @classmethod
    def of(cls, checkpoint: Checkpoint) -> "Intake":
        settings = {}
        if checkpoint.optional_file(_PREPROCESSOR):
            settings = checkpoint.settings(_PREPROCESSOR)
        mean, std = (0, 0, 0), (1, 1, 1)
        if settings.get("do_normalize", True):
            mean = settings.get("image_mean", _IMAGENET_MEAN)
            std = settings.get("image_std", _IMAGENET_STD)
        mean_byte, std_byte = (np.full(3, share, np.float32) * 255 for share in (mean, std))
        return cls(_side(settings, vision_config(checkpoint)), mean_byte, std_byte)

    def square(self, image: Image.Image) -> NDArray[np.uint8]:
        """Shape (side, side, 3). The image is squeezed, not cropped: corners hold watermarks."""
        return np.asarray(image.resize((self.side, self.side), Image.Resampling.BICUBIC))


def vision_config(checkpoint: Checkpoint) -> dict[str, Any]:
    """The settings of the model's image tower."""
    return dict(checkpoint.config.get("vision_config") or checkpoint.config)


def family(checkpoint: Checkpoint) -> str:
    """The architecture, such as "dinov2" or "siglip", with or without a text tower."""
    return str(checkpoint.config.get("model_type")).removesuffix("_vision_model")


def _side(settings: dict[str, Any], config: dict[str, Any]) -> int:
    size = settings.get("crop_size") if settings.get("do_center_crop") else settings.get("size")
    if isinstance(size, dict):
        size = size.get("height") or size.get("shortest_edge")
    return int(size or config.get("image_size") or _DEFAULT_SIDE)
