"""Checks, made before the work starts, that writing the results will lose nothing."""

from collections.abc import Iterable
from pathlib import Path

from comnivore.data.inputs import Inputs
from comnivore.storage.files import check_output_file


def check_output(path: Path | None, sources: Iterable[Path | None], *read: Inputs) -> None:
    """`path` must be writable, and be neither one of `sources` nor an image that they list."""
    if path is not None:
        images = [image for inputs in read if inputs.kind == "images" for image in inputs.rows]
        check_output_file(path, [*filter(None, sources), *images])
