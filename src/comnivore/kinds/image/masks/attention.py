"""The subject as DINOv2 sees it, with no segmentation model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from comnivore.arrays import Bools, Floats
from comnivore.kinds.image.files import ImageSource
from comnivore.kinds.image.picture import Picture
from comnivore.kinds.image.pretrained import Pretrained

_SUBJECT_QUANTILE = 0.92
_RIDGE = 0.2


@dataclass(frozen=True)
class AttentionMask:
    """Masks from the run that also gives the original's embedding."""

    encoder: Pretrained

    @property
    def identity(self) -> str:
        return f"attention of {self.encoder.identity}"

    def find(self, pictures: Sequence[Picture], sources: Sequence[ImageSource]) -> Bools:
        outputs = self.encoder.outputs(pictures)
        return np.stack([subject_patches(tokens, attention) for _, tokens, attention in outputs])


def subject_patches(tokens: Floats, attention: Floats) -> Bools:
    """The patches that resemble the most attended ones more than the less attended half.

    Attention alone marks a few spots, such as a bird's head. A discriminant fitted to this one
    image's tokens spreads them over the whole subject.
    """
    tokens = tokens / np.linalg.norm(tokens, axis=1, keepdims=True)
    subject = tokens[attention >= np.quantile(attention, _SUBJECT_QUANTILE)]
    rest = tokens[attention <= np.median(attention)]
    gap = subject.mean(axis=0) - rest.mean(axis=0)
    spread = np.vstack([(side - side.mean(axis=0)) / len(side) ** 0.5 for side in (subject, rest)])
    # The ridge solution by Woodbury's identity, since there are fewer tokens than dimensions.
    gram = spread @ spread.T + _RIDGE * np.eye(len(spread))
    direction = gap - spread.T @ np.linalg.solve(gram, spread @ gap)
    nearer = (tokens - rest.mean(axis=0)) @ direction > 0.5 * gap @ direction
    return np.asarray(ndimage.binary_fill_holes(nearer.reshape(math.isqrt(len(tokens)), -1)))
