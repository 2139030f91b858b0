"""Masks that the user has made, one file an image."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from comnivore.arrays import Bools
from comnivore.data.folders import SUFFIXES
from comnivore.errors import InputError
from comnivore.kinds.image.files import ImageSource, image_digests, open_image
from comnivore.kinds.image.masks.source import FINE_SIDE
from comnivore.kinds.image.picture import Picture, coverage

# Soft and JPEG masks reach white. Masks that stay darker than this hold class numbers.
_LARGEST_CLASS_NUMBER = 127


@dataclass(frozen=True)
class MaskFiles:
    """A folder of masks, named as the images are, in any format and at any size."""

    folder: str

    @property
    def identity(self) -> str:
        return f"masks in {self.folder}"

    def digests(self, sources: Sequence[ImageSource]) -> list[str]:
        """The digest of each image's mask, so that an edited mask is noticed."""
        return image_digests([self._file(source) for source in sources])

    def find(self, pictures: Sequence[Picture], sources: Sequence[ImageSource]) -> Bools:
        masks = (_read_mask(self._file(source)) for source in sources)
        return np.stack([coverage(mask, FINE_SIDE) >= 0.5 for mask in masks])

    def _file(self, source: ImageSource) -> Path:
        """The mask whose path within the folder is the longest ending of the image's path."""
        if not isinstance(source, Path):
            raise InputError(f"The masks in {self.folder} need images that are files, with names.")
        parents = source.absolute().parent.parts[1:]
        places = (Path(self.folder, *parents[start:]) for start in range(len(parents) + 1))
        names = [source.stem + suffix for suffix in (".png", source.suffix, *SUFFIXES)]
        for place in filter(Path.is_dir, places):
            for path in (place / name for name in names):
                if path.is_file() and not path.samefile(source):
                    return path
        raise InputError(f"There is no mask for {source} in {self.folder}.")


def _read_mask(path: Path) -> Bools:
    """The subject is what is opaque, in a cut-out; or else bright; or else not class 0."""
    shown = np.asarray(open_image(path)).max(axis=2)
    with Image.open(path) as image:
        if image.has_transparency_data:
            opaque = np.asarray(image.convert("RGBA").getchannel("A")) > 127
            if not opaque.all():
                return opaque
        if image.mode == "P":
            return np.asarray(shown > 0)
    return np.asarray(shown > (127 if shown.max() > _LARGEST_CLASS_NUMBER else 0))
