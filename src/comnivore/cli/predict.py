"""`comnivore predict`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

from comnivore.arrays import Floats
from comnivore.candidates.workers import use_cluster
from comnivore.cli.outputs import check_output
from comnivore.cli.reading import read
from comnivore.cli.terminal import note
from comnivore.data.dataset import Dataset
from comnivore.data.inputs import Inputs
from comnivore.estimators.predictor import Predictor
from comnivore.estimators.saved import load_predictor
from comnivore.storage.files import write_atomically


def run_predict(model: Path, data: Path, out: Path | None, cluster: str | None) -> None:
    predictor = load_predictor(model)
    inputs = read_for(predictor, data, label=predictor.label, need_label=False).inputs
    check_output(out, [data, model], inputs)
    with use_cluster(cluster):
        if out is None:
            _write_predictions(sys.stdout, predictor, inputs)
            return
        with (
            write_atomically(out) as partial,
            partial.open("w", encoding="utf-8", errors="backslashreplace") as file,
        ):
            _write_predictions(file, predictor, inputs)
    note(f"Wrote {out}.")


def read_for(predictor: Predictor, data: Path, columns: Sequence[str] = (), **how: Any) -> Dataset:
    """Rows for a fitted model: the test split, where the data has several."""
    kind, categories = predictor.kind, predictor.categories
    return read(data, columns, split="test", kind=kind, categories=categories, **how)


def _write_predictions(file: TextIO, predictor: Predictor, inputs: Inputs) -> None:
    done = 0
    for predicted in predictor.predict_blocks(inputs):
        table = _table(predicted, predictor.classes)
        if inputs.kind == "images":
            table.insert(0, "image", inputs.rows[done : done + len(table)])
        file.write(table.to_csv(header=done == 0, index=False, lineterminator="\n"))
        file.flush()
        done += len(table)


def _table(predicted: Floats, classes: Sequence[str]) -> pd.DataFrame:
    if not classes:
        return pd.DataFrame({"prediction": predicted})
    table = pd.DataFrame(predicted, columns=[f"probability_{name}" for name in classes])
    table.insert(0, "prediction", np.array(classes, dtype=object)[predicted.argmax(axis=1)])
    return table
