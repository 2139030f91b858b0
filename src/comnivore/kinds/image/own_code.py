"""Calling a user's own view or encoder."""

import threading
from typing import Any

from comnivore.encoders.own import OwnEncoder
from comnivore.kinds.image.picture import Picture
from comnivore.storage.supplied import Supplied

_one_at_a_time = threading.RLock()


def call_on_image(function: Supplied, picture: Picture) -> Any:
    """The function may draw on its image, and need not be safe for threads."""
    image = picture.flattened().copy()
    with _one_at_a_time:
        return function(image)


class OwnImageEncoder(OwnEncoder):
    """A function from a PIL image to a vector."""

    def _call(self, cell: Picture) -> Any:
        return call_on_image(self.function, cell)
