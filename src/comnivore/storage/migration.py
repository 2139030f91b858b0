"""The model of an earlier format version, as the next version writes it. It is all JSON."""

from typing import Any

_RENAMED = {
    "pretrained image encoder": "image model",
    "sentence encoder": "text model",
    "own text encoder": "own encoder",
    "views": "image views",
    "own view": "own image view",
    "mask view": "phrase mask",
    "boosted": "trees",
    "mlp": "network",
}
_PINNED = ("image model", "text model", "segmentation mask")
_PARTS = {"images": "image", "texts": "text", "table": "table", "embeddings": "embedding"}


def from_version_1(tree: Any) -> dict[str, Any]:
    old = _with_types(tree)
    part, end_model = _PARTS[old["kind"]], old["model"]["end_model"]
    sets = _candidate_sets(old["model"]["featurizer"], part)
    members, calibration = [([each["name"] for each in sets], end_model)], None
    if end_model["type"] == "blend":
        members = [(["cells"], end_model["trees"]), (["table"], end_model["linear"])]
        if old["classes"]:
            calibration = {"type": "calibration", "scale": end_model["sharpness"], "offsets": [0]}
    notations = _notations(sets) if part == "table" else []
    shape = {"columns": old["columns"], "notations": notations, "width": old["width"]}
    return {
        "method": old["method"],
        "label": {"name": old["label"], "classes": old["classes"], "values": old["class_values"]},
        "parts": [{"name": part, "kind": part, **shape}],
        "candidate_sets": sets,
        "end_models": [{"reads": reads, "model": model} for reads, model in members if model],
        "calibration": calibration,
    }


def _with_types(node: Any) -> Any:
    """Version 1 wrote each class as its name and its fields."""
    match node:
        case list():
            return [_with_types(item) for item in node]
        case {"float": text}:
            return {"type": "float", "text": text}
        case {"array": key, "order": order}:
            return {"type": "array", "key": key, "order": order}
        case {"supplied": name}:
            return {"type": "supplied", "name": name}
        case {"part": name, "fields": fields}:
            name = _RENAMED.get(name, name)
            unrecorded = {"precision": "fp32", "preprocessing": None} if name in _PINNED else {}
            return {"type": name, **unrecorded, **{k: _with_types(v) for k, v in fields.items()}}
    return node


def _candidate_sets(featurizer: Any, part: str) -> list[dict[str, Any]]:
    def one(name: str, encoder: Any, view: Any = None, **rest: Any) -> dict[str, Any]:
        keys = {"name": name, "parts": [part], "encoder": encoder, "view": view, "sources": []}
        return {"type": "candidate set", **keys, **rest}

    match featurizer:
        case {"type": "embeddings"}:
            return [one("embeddings", {"type": "vectors", "means": None, "left_out": []})]
        case {"type": "table", "columns": columns, "sets": names}:
            encoder = {"type": "columns", "columns": columns}
            return [one(name, encoder | {"for_trees": name == "cells"}) for name in names]
        case {"type": "hidden layer", "featurizer": inner, "network": network, "names": names}:
            sources = _candidate_sets(inner, part)
            layer = {"type": "hidden layer", "network": network}
            sets = [*sources, one("irm", layer, parts=[], sources=sources)]
            return [each for name in names for each in sets if each["name"] == name]
    return [
        one(f"{_name(each['view'])} ({_name(each['encoder'])})", each["encoder"], each["view"])
        for each in featurizer["sets"]
    ]


def _notations(sets: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Version 1 knew which columns are numbers or dates, but not how they were written."""
    encoders = [source["encoder"] for each in sets for source in each["sources"] or [each]]
    columns = [column for encoder in encoders for column in encoder.get("columns", ())]
    dates = {each["name"]: each["dates"] for each in columns if each["type"] == "number column"}
    unknown = {"type": "notation", "mark": None, "unit": None, "day_first": None}
    return [{**unknown, "column": name, "dates": dates[name]} for name in dates]


def _name(node: Any) -> str:
    if node["type"] == "text views":
        return f"{_name(node['first'])}+{_name(node['second'])}"
    return str(node.get("function", node).get("name", node["type"]))


MIGRATIONS = {1: from_version_1}
