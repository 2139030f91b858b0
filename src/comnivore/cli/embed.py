"""`comnivore embed`. Its start-up counts, so it imports only what encoding needs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from comnivore.cli.options import Precision
from comnivore.cli.outputs import check_output
from comnivore.cli.reading import Data
from comnivore.cli.terminal import note
from comnivore.data.parts import NamedInputs
from comnivore.encoders.workers import use_cluster
from comnivore.errors import InputError
from comnivore.features.candidate_sets import encode, side_by_side
from comnivore.kinds.dispatch import candidate_sets
from comnivore.settings import Settings
from comnivore.storage.files import write_atomically


def run_embed(
    data: Path,
    out: Path,
    label: str | None,
    named: NamedInputs,
    encoders: Sequence[str],
    views: Sequence[str],
    precision: Precision,
    cluster: str | None,
) -> None:
    dataset = Data.read(data, named, label=label, need_label=label is not None)
    inputs = dataset.rows
    note(*inputs.notes)
    check_output(out, [data], inputs)
    if out.suffix.lower() != ".npz":
        raise InputError(f"{out} must end in .npz, so that the other commands can read it.")
    if not all(part.kind.takes_encoders for part in inputs.parts):
        raise InputError(f"{data} has no images or texts to embed. Give it to fit as it is.")

    settings = Settings(
        encoders=tuple(encoders), views=tuple(views) or ("original",), precision=precision.value
    )
    with use_cluster(cluster):
        X = side_by_side(encode(inputs, candidate_sets(inputs, settings)))
    if not isinstance(X, np.ndarray):
        raise InputError("TF-IDF's columns differ from file to file. Name a pretrained --encoder.")
    arrays: dict[str, Any] = {"X": X}
    if dataset.labels is not None:
        arrays["y"] = dataset.labels.astype("string").fillna("").to_numpy(dtype=str)
    with write_atomically(out) as partial, partial.open("wb") as file:
        np.savez(file, **arrays)
    note(f"Wrote {len(X):,} embeddings of {X.shape[1]:,} dimensions to {out}.")
