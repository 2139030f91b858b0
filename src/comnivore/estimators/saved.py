"""A model folder, opened."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from comnivore.errors import InputError
from comnivore.estimators.predictor import Predictor
from comnivore.storage.folder import load_model
from comnivore.storage.manifest import read_manifest


def load_predictor(folder: str | Path, supplied: Iterable[Any] = ()) -> Predictor:
    """The model in `folder`, ready to predict."""
    predictor = load_model(folder, supplied)
    if not isinstance(predictor, Predictor):
        raise InputError(f"{folder} does not hold a fitted model.")
    return predictor


@dataclass(frozen=True)
class SavedReport:
    """The report that came with a loaded model, kept so that saving again loses nothing."""

    texts: Mapping[str, str]

    @classmethod
    def read(cls, folder: str | Path) -> "SavedReport":
        folder = Path(folder).expanduser()
        listed = (read_manifest(folder) or {}).get("files") or ()
        paths = [path for path in folder.iterdir() if path.name in listed and not path.is_symlink()]
        return cls({path.name: path.read_bytes().decode(errors="replace") for path in paths})

    def files(self) -> dict[str, str]:
        return dict(self.texts)
