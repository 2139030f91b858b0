"""What every view offers, and views one after another."""

from dataclasses import dataclass
from typing import Protocol

from comnivore.kinds.image.masks.source import MaskSource
from comnivore.kinds.image.picture import Picture
from comnivore.kinds.image.views.subject import SubjectView


class View(Protocol):
    """A part that changes a picture, the same way every time."""

    @property
    def identity(self) -> str | None:
        """Everything but the picture that its result depends on. With None it is not cached."""

    def __call__(self, picture: Picture) -> Picture: ...


@dataclass(frozen=True)
class Chain:
    """Views applied in order. With no steps, it is the original."""

    name: str
    steps: tuple[View, ...]

    @property
    def identity(self) -> str | None:
        identities = [step.identity for step in self.steps]
        return None if None in identities else repr(identities)

    @property
    def masks(self) -> list[MaskSource]:
        """The sources whose masks the picture must come with."""
        return [step.mask for step in self.steps if isinstance(step, SubjectView)]

    def __call__(self, picture: Picture) -> Picture:
        for step in self.steps:
            picture = step(picture)
        return picture
