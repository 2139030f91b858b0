"""The WILDS downloads of Waterbirds, CelebA and Camelyon17, with their official splits."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from comnivore.data.columns import align_columns
from comnivore.data.source import Source
from comnivore.data.tables import read_cells
from comnivore.errors import InputError

_SPLIT_CODES = {"train": "0", "val": "1", "test": "2"}
_WATERBIRDS = {"img_filename", "y", "place", "split"}
_CAMELYON = {"patient", "node", "x_coord", "y_coord", "tumor", "center", "split"}
_METADATA, _ATTRIBUTES = "metadata.csv", "list_attr_celeba.csv"


def read_wilds(path: Path, split: str) -> Source | None:
    """One split of the download that `path` or its metadata file names; None if it is no such."""
    if path.is_dir():
        files = [path / _METADATA, path / _ATTRIBUTES]
        path = next((file for file in files if file.is_file()), path)
    if path.name == _ATTRIBUTES:
        return _celeba(path, split)
    if path.name == _METADATA:
        with path.open(encoding="utf-8", errors="replace") as file:
            names = set(re.findall(r"\w+", file.readline(1000)))
        if names >= _WATERBIRDS:
            return _waterbirds(path.parent, _read(path), split)
        if names >= _CAMELYON:
            return _camelyon(path.parent, _read(path), split)
    return None


def _waterbirds(folder: Path, table: pd.DataFrame, split: str) -> Source:
    rows = table[table["split"] == _SPLIT_CODES[split]]
    columns = rows.assign(background=rows["place"])
    return _source("Waterbirds", split, folder, rows["img_filename"], columns, "y")


def _celeba(attributes: Path, split: str) -> Source:
    partitions = _read(attributes.with_name("list_eval_partition.csv"))
    partitions = align_columns(partitions, ["image_id", "partition"])
    wanted = partitions["image_id"][partitions["partition"] == _SPLIT_CODES[split]]
    table = _read(attributes)
    rows = table[align_columns(table, ["image_id"])["image_id"].isin(wanted)]
    folder = attributes.with_name("img_align_celeba")
    if (folder / folder.name).is_dir():
        folder /= folder.name
    return _source("CelebA", split, folder, rows["image_id"], rows, "Blond_Hair")


def _camelyon(folder: Path, table: pd.DataFrame, split: str) -> Source:
    # The `split` column knows nothing of the held-out hospitals: centre 1 validates, 2 tests.
    if split == "train":
        rows = table[(table["split"] == "0") & ~table["center"].isin(["1", "2"])]
    else:
        rows = table[table["center"] == _SPLIT_CODES[split]]
    slide = "patient_" + rows["patient"] + "_node_" + rows["node"]
    files = slide + "/patch_" + slide + "_x_" + rows["x_coord"] + "_y_" + rows["y_coord"] + ".png"
    columns = rows.assign(hospital=rows["center"])
    return _source("Camelyon17", split, folder / "patches", files, columns, "tumor")


def _read(path: Path) -> pd.DataFrame:
    return read_cells(path, notes=[])[0].to_pandas()


def _source(
    name: str, split: str, folder: Path, files: Iterable[str], columns: pd.DataFrame, label: str
) -> Source:
    if columns.empty:
        raise InputError(f"The {name} download in {folder} has no rows in its {split} split.")
    images = [folder / str(file) for file in files]
    note = f"Read the official {split} split of WILDS {name}: {len(images):,} images."
    return Source(columns.reset_index(drop=True), {"image": images}, label, [note])
