"""The work on one block of images, the same on a local thread and on a cluster's worker."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from numpy.typing import NDArray

from comnivore.arrays import Bools, Floats
from comnivore.encoders.own import OwnEncoder
from comnivore.errors import InputError
from comnivore.features.candidate_sets import CandidateSet
from comnivore.kinds.image.files import ImageSource, open_image
from comnivore.kinds.image.masks.source import MaskSource
from comnivore.kinds.image.picture import Picture
from comnivore.kinds.image.views.plain import OwnView

# The same whatever the encoders, so that an embedding does not depend on the sets beside it.
# It is twice their usual side, which leaves detail for a crop or zoom.
_DECODED_SIDE = 448


class UnreadableImage(InputError):
    """The fault is an image's, not a view's or an encoder's."""


@dataclass(frozen=True)
class Block:
    """A few images that all lack the same candidate sets and masks."""

    sources: Sequence[ImageSource]
    sets: Sequence[CandidateSet]
    known_masks: Mapping[str, Bools] = field(default_factory=dict)
    """By the identity of their source, shape (n, side, side)."""


def encode_block(block: Block) -> tuple[dict[str, Floats], dict[str, NDArray[Any]]]:
    """Each candidate set by name, and the masks that had to be found, by their source."""
    pictures = BlockPictures(block)
    vectors = {each.name: each.encoder.encode(pictures.viewed(each)) for each in block.sets}
    return vectors, pictures.found_masks


class BlockPictures:
    """A block's images, each decoded once and masked once however many views there are."""

    def __init__(self, block: Block) -> None:
        self._block = block
        self._decoded: dict[int | None, list[Picture]] = {}
        self.found_masks: dict[str, Bools] = {}

    def viewed(self, candidate_set: CandidateSet) -> list[Picture]:
        """The pictures that the set's encoder is given."""
        view = candidate_set.view
        pictures = self._pictures(None if needs_full_size(candidate_set) else _DECODED_SIDE)
        if masks := {source.identity: self._masks(source) for source in view.masks}:
            pictures = [
                replace(picture, subjects={key: found[row] for key, found in masks.items()})
                for row, picture in enumerate(pictures)
            ]
        return [view(picture) for picture in pictures]

    def _pictures(self, at_least: int | None) -> list[Picture]:
        if at_least not in self._decoded:
            self._decoded[at_least] = [
                open_picture(source, at_least) for source in self._block.sources
            ]
        return self._decoded[at_least]

    def _masks(self, source: MaskSource) -> Bools:
        if source.identity in self._block.known_masks:
            return self._block.known_masks[source.identity]
        if source.identity not in self.found_masks:
            pictures = self._pictures(_DECODED_SIDE)
            self.found_masks[source.identity] = source.find(pictures, self._block.sources)
        return self.found_masks[source.identity]


def needs_full_size(candidate_set: CandidateSet) -> bool:
    """The user's own code may count in pixels, so it never gets a reduced image."""
    pieces = (candidate_set.encoder, *candidate_set.view.steps)
    return any(isinstance(piece, OwnEncoder | OwnView) for piece in pieces)


def open_picture(source: ImageSource, at_least: int | None = _DECODED_SIDE) -> Picture:
    """Only a JPEG can be decoded small. Others shrink at once, to keep the block small."""
    try:
        image = open_image(source, at_least)
    except InputError as error:
        raise UnreadableImage(*error.args) from None
    factor = min(image.size) // at_least if at_least else 1
    return Picture(
        image.reduce(factor) if factor > 1 else image, original_size=image.info["original_size"]
    )
