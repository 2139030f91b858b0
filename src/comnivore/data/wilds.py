"""The WILDS downloads of Waterbirds, CelebA and Camelyon17, with their official splits."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from comnivore.data.columns import align_columns
from comnivore.data.source import Source
from comnivore.data.tables import table_blocks
from comnivore.errors import InputError

_SPLIT_CODES = {"train": "0", "val": "1", "test": "2"}
_WATERBIRDS = {"img_filename", "y", "place", "split"}
_CAMELYON = {"patient", "node", "x_coord", "y_coord", "tumor", "center", "split"}
_METADATA, _ATTRIBUTES = "metadata.csv", "list_attr_celeba"
_ATTRIBUTE_FILES = (f"{_ATTRIBUTES}.csv", f"{_ATTRIBUTES}.txt", f"Anno/{_ATTRIBUTES}.txt")


def read_wilds(path: Path, split: str) -> Source | None:
    """One split of the download that `path` or its metadata file names; None if it is no such."""
    if path.is_dir():
        files = [path / name for name in (_METADATA, *_ATTRIBUTE_FILES)]
        path = next((file for file in files if file.is_file()), path)
    if path.name in _ATTRIBUTE_FILES:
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
    """As WILDS and Kaggle give it, in one folder; or as its authors do, in Anno, Eval and Img."""
    rows, beside = _read(attributes), attributes.parent
    is_sorted = beside.name == "Anno"
    splits = (beside.with_name("Eval") if is_sorted else beside) / "list_eval_partition"
    partitions = _read(splits.with_suffix(attributes.suffix))
    partitions = align_columns(partitions, ["image_id", "partition"])
    wanted = partitions["image_id"][partitions["partition"] == _SPLIT_CODES[split]]
    rows = rows[align_columns(rows, ["image_id"])["image_id"].isin(wanted)]
    folder = (beside.with_name("Img") if is_sorted else beside) / "img_align_celeba"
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
    if path.suffix != ".txt":
        return next(table_blocks(path)).columns
    # CelebA's own files: the attributes start with their count, and do not name their first column.
    is_attributes = path.stem == _ATTRIBUTES
    how = {"skiprows": 1} if is_attributes else {"names": ["partition"]}
    try:
        table = pd.read_csv(path, sep=r"\s+", dtype=str, **how)
    except ValueError as error:
        raise InputError(f"{path} cannot be read: {error}") from None
    return table.rename_axis("image_id").reset_index()


def _source(
    name: str, split: str, folder: Path, files: Iterable[str], columns: pd.DataFrame, label: str
) -> Source:
    if columns.empty:
        raise InputError(f"The {name} download in {folder} has no rows in its {split} split.")
    images = [folder / str(file) for file in files]
    note = f"Read the official {split} split of {name}: {len(images):,} images."
    return Source(columns.reset_index(drop=True), {"image": images}, label, [note])
