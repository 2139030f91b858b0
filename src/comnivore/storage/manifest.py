"""`model.json`: the format's version, the model, and the names of the model's files."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import safetensors.numpy

from comnivore import __version__
from comnivore.errors import InputError
from comnivore.storage.migration import MIGRATIONS
from comnivore.storage.records import Record, RecordWriter, read_records
from comnivore.storage.supplied import Supplied

FORMAT_VERSION = len(MIGRATIONS) + 1
MANIFEST = "model.json"
WEIGHTS = re.compile(r"weights-[0-9a-f]{16}\.safetensors")


def pack(model: Any, records: Iterable[Record], extra_files: Iterable[str]) -> dict[str, bytes]:
    """The contents of the weights file and of the manifest, by file name, in that order."""
    writer = RecordWriter(records)
    tree = writer.write(model)
    weights = safetensors.numpy.save(writer.arrays)
    checksum = _checksum(tree, weights)
    weights_name = f"weights-{checksum[:16]}.safetensors"
    manifest = {
        "format": "comnivore",
        "format_version": FORMAT_VERSION,
        "written_by": __version__,
        "checksum": checksum,
        "weights": weights_name,
        "files": list(extra_files),
        "supplied": list(writer.supplied),
        "model": tree,
    }
    return {weights_name: weights, MANIFEST: json.dumps(manifest, indent=1).encode() + b"\n"}


def read_manifest(folder: Path) -> dict[str, Any] | None:
    """The folder's manifest, or None if it has none that is ours and can be parsed."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (FileNotFoundError, IsADirectoryError, ValueError, RecursionError):
        return None
    ours = isinstance(manifest, dict) and manifest.get("format") == "comnivore"
    return manifest if ours else None


def unpack(
    folder: Path,
    manifest: Mapping[str, Any],
    records: Iterable[Record],
    supplied: Iterable[Any],
    moved: Mapping[str, str],
) -> Any:
    """The model that `pack` packed, in today's format, with the user's functions bound again."""
    version = manifest.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(
            f"{folder} was saved by a newer Comnivore, in format version {version}; this one "
            f"reads up to version {FORMAT_VERSION}. Upgrade Comnivore to use it."
        )
    weights = _checked_weights(folder, manifest)
    functions = _bind(folder, manifest["supplied"], supplied)
    try:
        tree = manifest["model"]
        for earlier in range(manifest["format_version"], FORMAT_VERSION):
            tree = MIGRATIONS[earlier](tree)
        return read_records(tree, records, safetensors.numpy.load(weights), functions, moved)
    except (AttributeError, KeyError, TypeError, ValueError, safetensors.SafetensorError) as error:
        raise InputError(
            f"{folder} holds something that Comnivore {__version__} does not know ({error}). "
            f"It was saved by version {manifest.get('written_by')}: upgrade, or fit it again."
        ) from error


def damaged(folder: Path, cause: str) -> InputError:
    return InputError(f"The model in {folder} is damaged: {cause}. Copy it again, or fit it again.")


def _checked_weights(folder: Path, manifest: Mapping[str, Any]) -> bytes:
    match manifest:
        case {
            "format_version": int(version),
            "weights": str(name),
            "supplied": list(),
            "model": tree,
        } if version > 0 and WEIGHTS.fullmatch(name):
            if not (folder / name).is_file():
                raise damaged(folder, f"{name} is missing")
            weights = (folder / name).read_bytes()
            if _checksum(tree, weights) != manifest.get("checksum"):
                raise damaged(folder, f"{MANIFEST} or {name} has changed since it was saved")
            return weights
    raise damaged(folder, f"an entry of {MANIFEST} is missing or wrong")


def _bind(folder: Path, needed: list[Any], supplied: Iterable[Any]) -> dict[str, Any]:
    if isinstance(supplied, Mapping):
        functions = dict(supplied)
    else:
        functions = {Supplied.of(function).name: function for function in supplied}
    if missing := [repr(name) for name in needed if str(name) not in functions]:
        raise InputError(
            f"The model in {folder} uses code of your own, which is never saved. "
            f"Pass {', '.join(missing)} to comnivore.load again, in `supplied`."
        )
    return functions


def _checksum(tree: Any, weights: bytes) -> str:
    digest = hashlib.sha256(json.dumps(tree).encode())
    digest.update(weights)
    return digest.hexdigest()
