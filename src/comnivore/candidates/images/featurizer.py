"""Images into candidate sets: the way in for fitting, predicting and the report."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from PIL import Image

from comnivore.candidates.featurizer import Features
from comnivore.candidates.hub import CONFIG, find_checkpoint
from comnivore.candidates.images.block import Block, Scenes
from comnivore.candidates.images.candidate_set import CandidateSet
from comnivore.candidates.images.encoders.encoder import Encoder
from comnivore.candidates.images.encoders.own import OwnEncoder
from comnivore.candidates.images.encoders.pixels import Pixels
from comnivore.candidates.images.encoders.pretrained import DINOV2_SMALL, Pretrained
from comnivore.candidates.images.encoders.tower import family
from comnivore.candidates.images.encoding import encode_images
from comnivore.candidates.images.masks.attention import AttentionMask
from comnivore.candidates.images.masks.files import MaskFiles
from comnivore.candidates.images.masks.segmentation import SegmentationMask
from comnivore.candidates.images.masks.source import MaskSource
from comnivore.candidates.images.views.parsing import parse_view
from comnivore.data.inputs import ImageSource
from comnivore.errors import InputError
from comnivore.storage.parts import PARTS, part
from comnivore.storage.supplied import Supplied


@part("image features")
@dataclass(frozen=True)
class ImageFeatures:
    """The featurizer of images. A row depends on its own image and on nothing else."""

    sets: tuple[CandidateSet, ...]

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.sets]

    def transform(self, rows: Sequence[ImageSource]) -> dict[str, Features]:
        return encode_images(rows, self.sets)

    def only(self, names: Sequence[str]) -> "ImageFeatures":
        by_name = {each.name: each for each in self.sets}
        return ImageFeatures(tuple(by_name[name] for name in names))

    def describe(self) -> list[dict[str, str]]:
        return [
            {
                "name": each.name,
                "encoder": each.encoder.name,
                "revision": getattr(each.encoder, "revision", ""),
                "precision": getattr(each.encoder, "precision", "fp32"),
                "view": each.view.name,
            }
            for each in self.sets
        ]

    def pictures(self, image: ImageSource) -> dict[str, Image.Image]:
        """The image through each view, by the view's name, grey where it is hidden."""
        scenes = Scenes(Block([image], self.sets))
        return {each.view.name: scenes.viewed(each)[0].flattened() for each in self.sets}


def fit_image_features(
    images: Sequence[ImageSource], pairs: Iterable[tuple[Any, Any]], *, precision: str = "auto"
) -> ImageFeatures:
    """Settle a candidate set for each (encoder, view), in order. Nothing is encoded yet.

    An encoder is "pixels", a model's name or folder, or a function from a PIL image to a vector.
    A view is a text such as "subject+crop:top", a function between PIL images, or a list of those.
    """
    if precision not in ("auto", "fp32"):
        raise InputError(f"The precision is auto or fp32, not {precision!r}.")
    sets: dict[str, CandidateSet] = {}
    for choice, view in pairs:
        encoder = _find_encoder(choice, images, precision)
        new = CandidateSet(encoder, parse_view(view, partial(_find_mask, encoder, precision)))
        if sets.setdefault(new.name, new) != new:
            raise InputError(
                f"Two candidate sets are both called {new.name}. Give each function its own name."
            )
    return ImageFeatures(tuple(sets.values()))


def _find_encoder(choice: Any, images: Sequence[ImageSource], precision: str) -> Encoder:
    if isinstance(choice, str) and choice.partition(":")[0] == Pixels.name:
        return Pixels.suited_to(images) if choice == Pixels.name else Pixels.parse(choice)
    if isinstance(choice, str | os.PathLike):
        return Pretrained.find(os.fspath(choice), precision)
    if type(choice) in PARTS.values():
        return choice  # type: ignore[no-any-return]
    if not callable(choice):
        raise InputError(f"An encoder is a name, a folder or a function, not {choice!r}.")
    return OwnEncoder(choice if isinstance(choice, Supplied) else Supplied.of(choice))


def _find_mask(encoder: Encoder, precision: str, name: str) -> MaskSource:
    """The masks that `name` asks for. Without one, those of DINOv2."""
    name = name or _default_mask_model(encoder)
    folder = Path(name).expanduser()
    if folder.is_dir() and not (folder / CONFIG).exists():
        return MaskFiles(str(folder.resolve()))
    checkpoint = find_checkpoint(name)
    if family(checkpoint) == "dinov2":
        return AttentionMask(Pretrained.find(name, precision))
    return SegmentationMask.of(checkpoint)


def _default_mask_model(encoder: Encoder) -> str:
    """Someone who keeps DINOv2 in a folder may have no way to download another."""
    if isinstance(encoder, Pretrained):
        checkpoint = encoder.checkpoint
        if checkpoint.is_local and family(checkpoint) == "dinov2":
            return checkpoint.name
    return DINOV2_SMALL
