"""The subject as a segmentation or detection model sees it."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from comnivore.arrays import Bools
from comnivore.candidates.devices import gpu, gpu_memory
from comnivore.candidates.extras import require
from comnivore.candidates.hub import Checkpoint, find_checkpoint
from comnivore.candidates.images.encoders.tower import Intake
from comnivore.candidates.images.masks.source import FINE_SIDE
from comnivore.candidates.images.picture import Picture
from comnivore.data.inputs import ImageSource
from comnivore.errors import InputError
from comnivore.storage.parts import part

_LOADERS = {
    "ForSemanticSegmentation": "AutoModelForSemanticSegmentation",
    "ForObjectDetection": "AutoModelForObjectDetection",
}
_SURE = 0.7
_TIMM_RESNET_NAMES = {
    r"\.model\.conv1\.": ".model.embedder.embedder.convolution.",
    r"\.model\.bn1\.": ".model.embedder.embedder.normalization.",
    **{rf"\.layer{i + 1}\.": f".encoder.stages.{i}.layers." for i in range(4)},
    **{rf"\.conv{i + 1}\.": f".layer.{i}.convolution." for i in range(3)},
    **{rf"\.bn{i + 1}\.": f".layer.{i}.normalization." for i in range(3)},
    r"\.downsample\.0\.": ".shortcut.convolution.",
    r"\.downsample\.1\.": ".shortcut.normalization.",
}

_turn = threading.Lock()


@part("segmentation mask")
@dataclass(frozen=True)
class SegmentationMask:
    """Every pixel outside the background class, or every box that a detector is sure of."""

    name: str
    revision: str

    @classmethod
    def of(cls, checkpoint: Checkpoint) -> "SegmentationMask":
        if _loader(checkpoint) == "AutoModelForSemanticSegmentation":
            _background_class(checkpoint)
        return cls(checkpoint.name, checkpoint.revision)

    @property
    def identity(self) -> str:
        return f"segmentation by {self.revision}"

    def find(self, pictures: Sequence[Picture], sources: Sequence[ImageSource]) -> Bools:
        with _turn, gpu_memory():
            segmenter = _segmenter(self)
            return np.stack([segmenter.subject(picture) for picture in pictures])


class _Segmenter:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._torch = require("torch")
        self._checkpoint = checkpoint
        self._intake = Intake.of(checkpoint)
        model = checkpoint.load(_loader(checkpoint), dtype="float32", **_without_timm(checkpoint))
        self._model = model.to(gpu() or "cpu")

    def subject(self, picture: Picture) -> Bools:
        scaled = (self._intake.square(picture.image) - self._intake.mean) / self._intake.std
        pixels = self._torch.from_numpy(scaled).permute(2, 0, 1)[None].to(self._model.device)
        with self._torch.inference_mode():
            output = self._model(pixel_values=pixels)
        if "pred_boxes" in output:
            return _inside_boxes(output)
        resize = self._torch.nn.functional.interpolate
        classes = resize(output.logits, FINE_SIDE, mode="bilinear")[0].argmax(0).cpu().numpy()
        return np.asarray(classes != _background_class(self._checkpoint))


@lru_cache
def _segmenter(mask: SegmentationMask) -> _Segmenter:
    return _Segmenter(find_checkpoint(mask.name, mask.revision))


def _loader(checkpoint: Checkpoint) -> str:
    for architecture in checkpoint.config.get("architectures") or ():
        for task, loader in _LOADERS.items():
            if architecture.endswith(task):
                return loader
    raise InputError(
        f"{checkpoint.name} cannot find a subject: it is not DINOv2, "
        "nor a model for semantic segmentation or object detection."
    )


def _without_timm(checkpoint: Checkpoint) -> dict[str, Any]:
    """DETR's ResNet-50 was saved from timm. transformers has the same network by other names."""
    config = checkpoint.config
    if config.get("backbone") != "resnet50" or config.get("dilation"):
        return {}
    backbone = require("transformers").ResNetConfig(out_indices=[1, 2, 3, 4])
    return {"backbone_config": backbone, "key_mapping": _TIMM_RESNET_NAMES}


def _background_class(checkpoint: Checkpoint) -> int:
    """The class that is called background; or class 0, where there is only one other."""
    labels = checkpoint.config.get("id2label") or {}
    for number, label in labels.items():
        if "background" in label.lower():
            return int(number)
    if len(labels) <= 2:
        return 0
    raise InputError(f"{checkpoint.name} cannot find a subject: it has no background class.")


def _inside_boxes(output: Any) -> Bools:
    """The boxes of sure detections, or else of the surest. The last class is "no object"."""
    scores = output.logits[0].softmax(-1)[:, :-1].amax(-1).cpu().numpy()
    boxes = output.pred_boxes[0].cpu().numpy()[scores >= min(_SURE, scores.max())]
    cells = (np.arange(FINE_SIDE) + 0.5) / FINE_SIDE
    within = np.abs(cells - boxes[:, :2, None]) <= boxes[:, 2:, None] / 2
    return np.asarray((within[:, 1, :, None] & within[:, 0, None, :]).any(axis=0))
