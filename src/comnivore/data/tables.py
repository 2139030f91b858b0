"""A table in any format that is read, as frames of its cells. Text is not yet read as numbers."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import pandas as pd

from comnivore.data.columns import name_key
from comnivore.data.delimited import DelimitedFile
from comnivore.data.formats import PARQUET, TYPED, as_frame, parquet_blocks, read_typed
from comnivore.data.grid import read_grid
from comnivore.data.marks import Marks
from comnivore.data.opening import DAMAGED, format_of
from comnivore.data.source import Source
from comnivore.data.workbook import workbook_rows
from comnivore.errors import InputError

_OTHER_FORMATS = (".xls", ".xlsb", ".ods", ".numbers", ".json", ".tar", ".npy", ".sav", ".rds")


def table_blocks(
    path: Path, names: Iterable[str] = (), in_blocks: bool = False, parts: Sequence[Path] = ()
) -> Iterator[Source]:
    """The table whole, or `in_blocks` where its format allows.

    `names` are of columns that it may have. `parts` are the Parquet files, if `path` is a folder.
    """
    ending, notes = format_of(path), list[str]()
    if ending in _OTHER_FORMATS:
        raise InputError(f"{path}: {ending} is not read. Save it as CSV, .xlsx, Parquet or .npz.")
    separator, marks = ",", None
    try:
        if not parts and path.exists() and not path.is_file():
            raise InputError(f"{path} is a folder or a pipe, and a table must be a file.")
        if parts or ending in PARQUET:
            frames: Iterable[pd.DataFrame] = parquet_blocks(path, parts or [path], in_blocks)
        elif ending in TYPED:
            frames = [read_typed(path, ending, notes)]
        elif ending in (".xlsx", ".xlsm"):
            frames = map(as_frame, read_grid(path, workbook_rows(path, notes), notes))
            marks = Marks(".", ".", ".")
        else:
            file = DelimitedFile.sniff(path, notes, set(map(name_key, names)))
            frames = map(as_frame, read_grid(path, file.rows(), notes, in_blocks))
            separator = file.separator
        for frame in frames:
            marks = marks or Marks.of(frame, separator)
            yield Source(frame, notes=notes.copy(), marks=marks, folder=path.parent)
            notes.clear()
    except (OSError, *DAMAGED) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path} cannot be read: {cause}.") from None
    except UnicodeError:
        raise InputError(f"{path} is in an unknown encoding. Save it as UTF-8.") from None
