"""From files and options to the arguments of an estimator."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from comnivore.cli.options import FitOptions
from comnivore.cli.terminal import note
from comnivore.data.dataset import Dataset, Request, read_blocks
from comnivore.data.labels import Task, infer_task
from comnivore.data.parts import NamedInputs, as_rows, rows_like
from comnivore.data.rows import PartLayout, Rows
from comnivore.data.weights import BALANCED
from comnivore.errors import InputError
from comnivore.kinds.registry import KINDS


@dataclass(frozen=True)
class Data:
    """A file's rows, labels, and the further columns that were asked for."""

    rows: Rows
    labels: pd.Series | None
    columns: pd.DataFrame
    files: Sequence[Path] = ()
    """The file that each text came from, if each has its own."""

    @classmethod
    def read(cls, path: Path, named: NamedInputs, **how: Any) -> "Data":
        """With the inputs that the user names, or that need no naming."""
        (read,) = _read(path, named.folder, Request(inputs=[n for n, _ in named.columns], **how))
        rows = as_rows(read.X, KINDS, named, read.source.folder, read.source.marks)
        return cls(rows, read.labels, read.columns, read.source.files)

    @classmethod
    def read_like(
        cls, path: Path, parts: Sequence[PartLayout], images: Path | None, **how: Any
    ) -> "Data":
        """With the inputs of a model, or of its training data."""
        (data,) = cls.blocks_like(path, parts, images, **how)
        return data

    @classmethod
    def blocks_like(
        cls, path: Path, parts: Sequence[PartLayout], images: Path | None, **how: Any
    ) -> Iterator["Data"]:
        """The same, a block at a time if `in_blocks` allows it."""
        if images and not any(part.kind.name == "image" for part in parts):
            raise InputError("--images names a folder of images, but the model reads none.")
        inputs, done = [name for part in parts for name in part.columns or [part.name]], 0
        for read in _read(path, images, Request(inputs=inputs, **how)):
            folder = images.expanduser() if images else read.source.folder
            try:
                rows = rows_like(read.X, parts, folder, read.source.marks)
            except InputError as error:
                where = f"After the first {done:,} rows, and counting from there: " if done else ""
                raise InputError(f"{where}{error}") from None
            done += len(rows)
            yield cls(rows, read.labels, read.columns, read.source.files)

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
            columns=[*known, *filter(None, (options.unit, options.weight))],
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
            "sample_weight": self.data.columns.get(self.options.weight),
            "validation": self.validation and self._unpack(self.validation),
        }

    def _unpack(self, data: Data) -> tuple[Any, ...]:
        return (
            data.rows,
            data.labels,
            data.columns.get(self.options.env),
            data.pick(self.options.nuisance),
        )


def _read(path: Path, images: Path | None, request: Request) -> Iterator[Dataset]:
    for dataset in read_blocks(path, request):
        if images and dataset.source.folder is None:
            raise InputError(f"--images is for a table that lists images, and {path} is not one.")
        note(*dataset.notes)
        yield dataset


def estimator_options(options: FitOptions) -> dict[str, Any]:
    return {
        "encoder": options.encoder,
        "view": options.view,
        "avoid": options.avoid,
        "keep": options.keep,
        "class_weight": _class_weight(options.class_weight),
        "knowledge": _knowledge(options.knowledge),
        "captioner": options.captioner,
        "precision": options.precision.value,
        "cluster": options.cluster,
        "random_state": options.seed,
    }


def _class_weight(given: Sequence[str] | None) -> str | dict[str, float] | None:
    if not given or list(given) == [BALANCED]:
        return BALANCED if given else None
    try:
        return {name: float(weight) for name, weight in (each.rsplit("=", 1) for each in given)}
    except ValueError:
        raise InputError(
            f"--class-weight is either {BALANCED}, or CLASS=NUMBER once for each class to weight, "
            f"not {' '.join(given)!r}."
        ) from None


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
