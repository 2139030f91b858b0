"""One view through one encoder."""

from dataclasses import dataclass

from comnivore.candidates.images.encoders.encoder import Encoder
from comnivore.candidates.images.encoders.own import OwnEncoder
from comnivore.candidates.images.views.plain import OwnView
from comnivore.candidates.images.views.view import Chain
from comnivore.storage.parts import part


@part("image candidate set")
@dataclass(frozen=True)
class CandidateSet:
    """How to compute a candidate set of images."""

    encoder: Encoder
    view: Chain

    @property
    def name(self) -> str:
        return f"{self.view.name} ({self.encoder.name})"

    @property
    def identity(self) -> str | None:
        """Everything but the image that the vectors depend on, or None if they are not cached."""
        if self.encoder.identity is None or self.view.identity is None:
            return None
        return f"{self.encoder.identity} of {self.view.identity}"

    @property
    def needs_full_size(self) -> bool:
        """The user's own code may count in pixels, so it never gets a reduced image."""
        pieces = (self.encoder, *self.view.steps)
        return any(isinstance(piece, OwnEncoder | OwnView) for piece in pieces)
