"""A model as its folder holds it. `docs/model-format.md` describes the schema."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from comnivore.baselines.hidden_layer import HiddenLayer
from comnivore.data.notation import Notation
from comnivore.data.rows import PartLayout
from comnivore.encoders.hub import find_checkpoint
from comnivore.end_models.boosted import BoostedTrees
from comnivore.end_models.calibration import Calibration
from comnivore.end_models.kernel import KernelModel
from comnivore.end_models.linear import LinearModel
from comnivore.end_models.mlp import MLP
from comnivore.end_models.model import Model
from comnivore.errors import InputError
from comnivore.estimators.class_values import read_value, write_value
from comnivore.estimators.predictor import Predictor
from comnivore.features.candidate_sets import CandidateSet
from comnivore.kinds.registry import KINDS
from comnivore.storage.folder import load_model, save_model
from comnivore.storage.records import Record

_SHARED_RECORDS = (
    Record("notation", Notation, "column", "dates", "mark", "unit", "day_first"),
    Record("candidate set", CandidateSet, "name", "parts", "encoder", "view", "sources"),
    Record("hidden layer", HiddenLayer, "network"),
    Record("linear", LinearModel, "weights", "intercept", "link"),
    Record("kernel", KernelModel, "reduction", "landmarks", "sharpness", "head"),
    Record("trees", BoostedTrees, "text", "centre", "scale"),
    Record("network", MLP, "hidden_weights", "hidden_bias", "output_weights", "output_bias"),
    Record("calibration", Calibration, "scale", "offsets"),
)


def records() -> list[Record]:
    """All that a saved model may be made of."""
    return [*_SHARED_RECORDS, *(record for kind in KINDS.values() for record in kind.records)]


def save_predictor(
    folder: str | Path, predictor: Predictor, extra_files: Mapping[str, str]
) -> None:
    model, classes = predictor.model, predictor.classes
    values = list(map(write_value, predictor.class_values))
    schema = {
        "method": predictor.method,
        "label": {"name": predictor.label, "classes": classes, "values": values},
        "parts": [
            {"name": part.name, "kind": part.kind.name}
            | {"columns": part.columns, "notations": part.notations, "width": part.width}
            for part in predictor.parts
        ],
        "candidate_sets": model.sets,
        "end_models": [{"reads": names, "model": each} for names, each in model.end_models],
        "calibration": model.calibration,
    }
    save_model(folder, schema, records(), extra_files)


def load_predictor(folder: str | Path, supplied: Collection[Any] = ()) -> Predictor:
    """The model in `folder`. `supplied` has the user's functions, and moved encoders' folders."""
    given = supplied.values() if isinstance(supplied, Mapping) else supplied
    paths = [Path(item).expanduser().absolute() for item in given if isinstance(item, str | Path)]
    moved = {found.revision: found.name for found in map(find_checkpoint, paths)}
    schema = load_model(folder, records(), supplied, moved)
    if unknown := [part["kind"] for part in schema["parts"] if part["kind"] not in KINDS]:
        raise InputError(f"{folder} reads a kind of part, {unknown[0]!r}, that is not registered.")
    end_models = tuple((each["reads"], each["model"]) for each in schema["end_models"])
    return Predictor(
        model=Model(schema["candidate_sets"], end_models, schema["calibration"]),
        method=schema["method"],
        parts=tuple(
            PartLayout(p["name"], KINDS[p["kind"]], p["columns"], p["notations"], p["width"])
            for p in schema["parts"]
        ),
        label=schema["label"]["name"],
        classes=schema["label"]["classes"],
        class_values=tuple(map(read_value, schema["label"]["values"])),
    )
