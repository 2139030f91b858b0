"""The views that depend on where the subject is."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from comnivore.arrays import Bools
from comnivore.kinds.image.masks.source import MaskSource
from comnivore.kinds.image.picture import Picture

_PATCHES_A_SIDE = 16
_LEAST_BACKGROUND = 4 / _PATCHES_A_SIDE**2
_ZOOM_MARGIN = 1.1
_SPECK_SHARE = 0.25
_LONGEST_ZOOMED_SIDE = 2048


@dataclass(frozen=True)
class SubjectView:
    """A view that needs a mask."""

    mask: MaskSource

    def _subject(self, picture: Picture) -> Bools:
        return picture.subjects[self.mask.identity]


@dataclass(frozen=True)
class Subject(SubjectView):
    """Only the subject; the whole picture where none was found."""

    @property
    def identity(self) -> str:
        return f"subject by {self.mask.identity}"

    def __call__(self, picture: Picture) -> Picture:
        subject = self._subject(picture)
        return picture.keeping(subject) if subject.any() else picture


@dataclass(frozen=True)
class Background(SubjectView):
    """All that is at least a patch away from the subject, or as near to that as there is."""

    @property
    def identity(self) -> str:
        return f"background by {self.mask.identity}"

    def __call__(self, picture: Picture) -> Picture:
        subject = self._subject(picture)
        patch = max(round(len(subject) / _PATCHES_A_SIDE), 1)
        for background in (~ndimage.maximum_filter(subject, size=2 * patch + 1), ~subject):
            if background.mean() >= _LEAST_BACKGROUND:
                return picture.keeping(background)
        corners = np.zeros((_PATCHES_A_SIDE, _PATCHES_A_SIDE), dtype=bool)
        corners[:: _PATCHES_A_SIDE - 1, :: _PATCHES_A_SIDE - 1] = True
        return picture.keeping(corners)


@dataclass(frozen=True)
class Zoom(SubjectView):
    """A square round the subject, which the encoder then sees enlarged."""

    @property
    def identity(self) -> str:
        return f"zoom by {self.mask.identity}"

    def __call__(self, picture: Picture) -> Picture:
        subject = self._subject(picture)
        if not subject.any():
            return picture
        if (scale := _LONGEST_ZOOMED_SIDE / max(picture.image.size)) < 1:
            # The square round a panorama would be many times the size of the panorama.
            width, height = (max(round(scale * side), 1) for side in picture.image.size)
            picture = replace(picture, image=picture.image.resize((width, height), reducing_gap=2))
        cells = np.argwhere(_without_specks(subject))[:, ::-1]
        low, high = np.array([cells.min(axis=0), cells.max(axis=0) + 1]) / subject.shape[::-1]
        size = np.array(picture.image.size)
        centre, reach = (low + high) / 2, ((high - low) * size).max() * _ZOOM_MARGIN / 2 / size
        (left, top), (right, bottom) = centre - reach, centre + reach
        return picture.cropped((left, top, right, bottom))


def _without_specks(mask: Bools) -> Bools:
    pieces, _ = ndimage.label(mask, np.ones((3, 3)))
    sizes = np.bincount(pieces[mask])
    return np.asarray(mask & (sizes[pieces] >= _SPECK_SHARE * sizes.max()))
