"""A model folder, opened."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from comnivore.candidates.relocation import relocate
from comnivore.errors import InputError
from comnivore.estimators.predictor import Predictor
from comnivore.storage.folder import load_model
from comnivore.storage.manifest import read_manifest

# A part can be loaded only once its module has been imported, as these, or through them.
_PART_MODULES = (
    "candidates.images.encoders.pixels",
    "candidates.images.encoders.pretrained",
    "candidates.images.featurizer",
    "candidates.table",
    "candidates.texts.encoder",
    "candidates.texts.featurizer",
    "end_models.boosted",
    "end_models.kernel",
    "end_models.linear",
    "methods.baselines.hidden_layer",
    "words.cover",
)


def register_parts() -> None:
    for module in _PART_MODULES:
        import_module(f"comnivore.{module}")


def load_predictor(folder: str | Path, supplied: Collection[Any] = ()) -> Predictor:
    """The model in `folder`. `supplied` has the user's functions, and moved encoders' folders."""
    register_parts()
    predictor = load_model(folder, supplied)
    given = supplied.values() if isinstance(supplied, Mapping) else supplied
    if folders := [item for item in given if isinstance(item, str | Path)]:
        predictor = relocate(predictor, folders)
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
