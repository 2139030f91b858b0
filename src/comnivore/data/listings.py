"""Tables that come with a folder of images: Hugging Face's metadata, and Roboflow's classes."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from comnivore.data.columns import find_column, name_key
from comnivore.data.source import Source

_ROBOFLOW = "_classes.csv"
LISTINGS = {
    **dict.fromkeys(("metadata.csv", "metadata.jsonl", "metadata.parquet"), "file_name"),
    _ROBOFLOW: "filename",
}
"""Each file's name, and its column of images."""


def as_listing(
    path: Path, source: Source, inputs: Sequence[str] = (), named: Sequence[str] = ()
) -> Source:
    """If the table is one of these, with the columns `image` and, for Roboflow's, `label`.

    Its column of images stays as it is if it is among `inputs`, and is copied if it is `named`.
    """
    table = source.columns
    files = path.name in LISTINGS and find_column(table, LISTINGS[path.name])
    if not files or find_column(table, "image"):
        return source
    if path.name == _ROBOFLOW and not find_column(table, "label"):
        table = _one_label(table, files)
    if name_key(files) not in map(name_key, inputs):
        table = table.assign(image=table[files])
        table = table if name_key(files) in map(name_key, named) else table.drop(columns=files)
    return replace(source, columns=table)


def _one_label(table: pd.DataFrame, files: str) -> pd.DataFrame:
    """Where an image may have several classes, their columns stay, for --label to choose from."""
    marked = table.drop(columns=files).isin(["1"])
    if marked.empty or marked.sum(axis=1).max() != 1:
        return table
    label = marked.idxmax(axis=1)
    return table[[files]].assign(label=label.where(marked.any(axis=1) & (label != "Unlabeled")))
