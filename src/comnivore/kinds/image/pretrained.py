"""A pretrained model as an encoder of pictures."""

from collections.abc import Sequence

import numpy as np

from comnivore.arrays import Floats
from comnivore.encoders.image import ImageModel, ImageOutput
from comnivore.kinds.image.picture import Picture


class Pretrained(ImageModel):
    """DINOv2 does well with patches missing. Others lose much, so they see grey there."""

    def encode(self, pictures: Sequence[Picture]) -> Floats:
        return np.stack([output.embedding for output in self.outputs(pictures)])

    def outputs(self, pictures: Sequence[Picture]) -> list[ImageOutput]:
        """For each picture. The run that found its subject is used again."""
        if new := [picture for picture in pictures if self.identity not in picture.outputs]:
            if self.family == "dinov2":
                found = self.run([p.image for p in new], [p.kept_patches(self.grid) for p in new])
            else:
                found = self.run([picture.flattened() for picture in new], [None] * len(new))
            for picture, output in zip(new, found, strict=True):
                picture.outputs[self.identity] = output
        return [picture.outputs[self.identity] for picture in pictures]
