"""`comnivore embed`. Its start-up counts, so it imports only what encoding needs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from comnivore.candidates.featurizer import side_by_side
from comnivore.candidates.workers import use_cluster
from comnivore.cli.options import Precision
from comnivore.cli.outputs import check_output
from comnivore.cli.terminal import note
from comnivore.data.dataset import read_dataset
from comnivore.errors import InputError
from comnivore.methods.candidate_sets import fit_featurizer
from comnivore.methods.settings import Settings
from comnivore.storage.files import write_atomically


def run_embed(
    data: Path,
    out: Path,
    label: str | None,
    encoders: Sequence[str],
    views: Sequence[str],
    precision: Precision,
    cluster: str | None,
) -> None:
    dataset = read_dataset(data, label=label, need_label=label is not None)
    note(*dataset.notes)
    inputs = dataset.inputs
    check_output(out, [data], inputs)
    if out.suffix.lower() != ".npz":
        raise InputError(f"{out} must end in .npz, so that the other commands can read it.")
    if inputs.kind not in ("images", "texts"):
        raise InputError(f"{data} has no images or texts to embed. Give it to fit as it is.")

    settings = Settings(
        encoders=tuple(encoders), views=tuple(views) or ("original",), precision=precision.value
    )
    with use_cluster(cluster):
        X = side_by_side(fit_featurizer(inputs, settings).transform(inputs.rows))
    if not isinstance(X, np.ndarray):
        raise InputError("TF-IDF's columns differ from file to file. Name a pretrained --encoder.")
    arrays: dict[str, Any] = {"X": X}
    if dataset.labels is not None:
        arrays["y"] = dataset.labels.astype("string").fillna("").to_numpy(dtype=str)
    with write_atomically(out) as partial, partial.open("wb") as file:
        np.savez(file, **arrays)
    note(f"Wrote {len(X):,} embeddings of {X.shape[1]:,} dimensions to {out}.")
