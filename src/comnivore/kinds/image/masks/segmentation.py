"""The subject as a segmentation or detection model sees it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from comnivore.arrays import Bools, Floats
from comnivore.encoders.hub import Checkpoint
from comnivore.encoders.image import ImagePreprocessing
from comnivore.encoders.networks import TorchNetwork
from comnivore.encoders.pinned import PinnedModel
from comnivore.errors import InputError
from comnivore.extras import require
from comnivore.kinds.image.files import ImageSource
from comnivore.kinds.image.masks.source import FINE_SIDE
from comnivore.kinds.image.picture import Picture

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


class SegmentationMask(PinnedModel):
    """Every pixel outside the background class, or every box that a detector is sure of."""

    preprocessing_class = ImagePreprocessing

    @classmethod
    def of(cls, checkpoint: Checkpoint) -> "SegmentationMask":
        if _loader(checkpoint) == "AutoModelForSemanticSegmentation":
            _background_class(checkpoint)
        return cls(checkpoint.name, checkpoint.revision, "fp32", ImagePreprocessing.of(checkpoint))

    def find(self, pictures: Sequence[Picture], sources: Sequence[ImageSource]) -> Bools:
        network = self._load_once(lambda: TorchNetwork(self._load, _forward))
        feeds = [{"pixels": self.preprocessing.pixel_values(each.image)} for each in pictures]
        outputs = network.run(feeds)
        if len(outputs[0]) > 1:
            return np.stack([_inside_boxes(*each) for each in outputs])
        return np.asarray(np.concatenate(outputs) != _background_class(self.checkpoint))

    def _load(self, dtype: Any) -> Any:
        checkpoint = self.checkpoint
        return checkpoint.load(_loader(checkpoint), dtype=dtype, **_without_timm(checkpoint))


def _forward(model: Any, pixels: Any) -> list[Any]:
    """Each box's score and place, or each cell's class. A detector's last class is "no object"."""
    output = model(pixel_values=pixels)
    if "pred_boxes" in output:
        return [output.logits.softmax(-1)[..., :-1].amax(-1), output.pred_boxes]
    resize = require("torch").nn.functional.interpolate
    return [resize(output.logits, FINE_SIDE, mode="bilinear").argmax(1)]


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


def _inside_boxes(scores: Floats, boxes: Floats) -> Bools:
    """The boxes of sure detections, or else of the surest."""
    boxes = boxes[scores >= min(_SURE, scores.max())]
    cells = (np.arange(FINE_SIDE) + 0.5) / FINE_SIDE
    within = np.abs(cells - boxes[:, :2, None]) <= boxes[:, 2:, None] / 2
    return np.asarray((within[:, 1, :, None] & within[:, 0, None, :]).any(axis=0))
