"""Checks, made before the work starts, that writing the results will lose nothing."""

from collections.abc import Iterable
from pathlib import Path

from comnivore.data.rows import Rows
from comnivore.storage.files import check_output_file


def check_output(path: Path | None, sources: Iterable[Path | None], *read: Rows) -> None:
    """`path` must be writable, and be neither one of `sources` nor an image that they list."""
    if path is not None:
        images = [path for rows in read for paths in files_of(rows).values() for path in paths]
        check_output_file(path, [*filter(None, sources), *images])


def files_of(rows: Rows) -> dict[str, list[Path]]:
    """The parts whose cells are files, by name."""
    lists = {part.name: part.cells for part in rows.parts if isinstance(part.cells, list)}
    return {name: cells for name, cells in lists.items() if isinstance(cells[0], Path)}
