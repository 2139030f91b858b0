"""From files and options to the arguments of an estimator."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from comnivore.cli.options import FitOptions
from comnivore.cli.terminal import note
from comnivore.data.dataset import Dataset, read_dataset
from comnivore.data.labels import Task, infer_task
from comnivore.data.parts import TABLE, NamedInputs, as_rows, rows_like
from comnivore.data.rows import PartLayout, Rows
from comnivore.errors import InputError
from comnivore.kinds.registry import KINDS


@dataclass(frozen=True)
class Data:
    """A file's rows, labels, and the further columns that were asked for."""

    rows: Rows
    labels: pd.Series | None
    columns: pd.DataFrame

    @classmethod
    def read(cls, path: Path, named: NamedInputs, **how: Any) -> "Data":
        """With the inputs that the user names, or that need no naming."""
        as_text = [name for name, kind in named.columns if kind != TABLE] + ["image", "text"]
        dataset = _read(
            path, named.folder, inputs=[n for n, _ in named.columns], as_text=as_text, **how
        )
        return cls(
            as_rows(dataset.X, KINDS, named, dataset.folder), dataset.labels, dataset.columns
        )

    @classmethod
    def read_like(
        cls, path: Path, parts: Sequence[PartLayout], images: Path | None, **how: Any
    ) -> "Data":
        """With the inputs of a model, or of its training data."""
        if images and not any(part.kind.name == "image" for part in parts):
            raise InputError("--images names a folder of images, but the model reads none.")
        whole = [name for part in parts if not part.width for name in (part.name, part.kind.name)]
        inputs = [name for part in parts for name in part.columns or [part.name]]
        as_text = [*whole, *(name for part in parts for name in part.categories)]
        dataset = _read(path, images, inputs=inputs, as_text=as_text, **how)
        rows = rows_like(dataset.X, parts, images.expanduser() if images else dataset.folder)
        return cls(rows, dataset.labels, dataset.columns)

    def pick(self, names: Sequence[str] | None) -> pd.DataFrame | None:
        """Those of the columns that were read, or None if there are none."""
        found = self.columns.columns.intersection(names or ())
        return self.columns[found] if found.size else None


@dataclass(frozen=True)
class TrainingData:
    """What `fit` and `compare` learn from."""

    data: Data
    validation: Data | None
    options: FitOptions

    @classmethod
    def read(cls, path: Path, options: FitOptions, groups: Sequence[str] = ()) -> "TrainingData":
        """`groups` are read too where the data has them, and so are no features unless named so."""
        known = [name for name in (options.env, *(options.nuisance or ())) if name]
        data = Data.read(
            path,
            NamedInputs.of(
                options.text or (), options.image, options.feature or (), options.images
            ),
            label=options.label,
            columns=[*known, options.unit] if options.unit else known,
            optional=groups,
            ignore=options.ignore or (),
        )
        how = {"label": options.label, "optional": [*known, *groups], "split": "val"}
        validation = None
        if options.val:
            validation = Data.read_like(options.val, data.rows.layout, options.images, **how)
        return cls(data, validation, options)

    @property
    def task(self) -> Task:
        if self.options.task is None:
            return infer_task(self.data.labels)
        return "classify" if self.options.task == "classify" else "regress"

    def arguments(self) -> dict[str, Any]:
        """For `fit`, or for `compare`."""
        X, y, environments, nuisance = self._unpack(self.data)
        return {
            "X": X,
            "y": y,
            "environments": environments,
            "nuisance": nuisance,
            "units": self.data.columns.get(self.options.unit),
            "validation": self.validation and self._unpack(self.validation),
        }

    def _unpack(self, data: Data) -> tuple[Any, ...]:
        return (
            data.rows,
            data.labels,
            data.columns.get(self.options.env),
            data.pick(self.options.nuisance),
        )


def _read(path: Path, images: Path | None, **how: Any) -> Dataset:
    dataset = read_dataset(path, **how)
    if images and dataset.folder is None:
        raise InputError(f"--images is for a table that lists images, and {path} is not a table.")
    note(*dataset.notes)
    return dataset


def estimator_options(options: FitOptions) -> dict[str, Any]:
    return {
        "encoder": options.encoder,
        "view": options.view,
        "avoid": options.avoid,
        "keep": options.keep,
        "knowledge": _knowledge(options.knowledge),
        "captioner": options.captioner,
        "precision": options.precision.value,
        "cluster": options.cluster,
        "random_state": options.seed,
    }


def _knowledge(source: str | None) -> Any:
    if source is None or source == "wikipedia":
        return source
    try:
        descriptions = json.loads(Path(source).expanduser().read_bytes())
    except ValueError as error:
        raise InputError(f"{source} is not JSON: {error}.") from None
    if not isinstance(descriptions, dict) or set(map(type, descriptions.values())) - {str}:
        raise InputError(f'{source} should look like {{"a class": "its description"}}.')
    return descriptions
