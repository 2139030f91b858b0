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
from comnivore.data.inputs import Inputs
from comnivore.data.labels import Task, infer_task
from comnivore.errors import InputError
from comnivore.estimators.predictor import text_columns


@dataclass(frozen=True)
class TrainingData:
    """What `fit` and `compare` learn from."""

    dataset: Dataset
    validation: Dataset | None
    options: FitOptions

    @classmethod
    def read(cls, path: Path, options: FitOptions, groups: Sequence[str] = ()) -> "TrainingData":
        """`groups` are read too where the data has them, and so are never features."""
        known = [name for name in (options.env, *(options.nuisance or ())) if name]
        needed = [*known, options.unit] if options.unit else known
        dataset = read(path, needed, groups, label=options.label, ignore=options.ignore or ())
        validation = None
        if options.val:
            how = like(dataset.inputs)
            validation = read(
                options.val, (), [*known, *groups], label=options.label, split="val", **how
            )
        return cls(dataset, validation, options)

    @property
    def task(self) -> Task:
        if self.options.task is None:
            return infer_task(self.dataset.labels)
        return "classify" if self.options.task == "classify" else "regress"

    def arguments(self) -> dict[str, Any]:
        """For `fit`, or for `compare`."""
        X, y, environments, nuisance = self._unpack(self.dataset)
        return {
            "X": X,
            "y": y,
            "environments": environments,
            "nuisance": nuisance,
            "units": self.dataset.columns.get(self.options.unit),
            "validation": self.validation and self._unpack(self.validation),
        }

    def _unpack(self, dataset: Dataset) -> tuple[Any, ...]:
        environments = dataset.columns.get(self.options.env)
        return dataset.inputs, dataset.labels, environments, pick(dataset, self.options.nuisance)


def read(path: Path, columns: Sequence[str], optional: Sequence[str] = (), **how: Any) -> Dataset:
    """`read_dataset`, with its notes printed."""
    dataset = read_dataset(path, columns=columns, optional=optional, **how)
    note(*dataset.notes)
    return dataset


def like(inputs: Inputs) -> dict[str, Any]:
    """How to read another file so that its rows match these."""
    return {"kind": inputs.kind, "categories": text_columns(inputs)}


def pick(dataset: Dataset | None, names: Sequence[str] | None) -> pd.DataFrame | None:
    """Those of the columns that were read, or None if there are none."""
    if dataset is None or not (found := dataset.columns.columns.intersection(names or ())).size:
        return None
    return dataset.columns[found]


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
