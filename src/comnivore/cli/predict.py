"""`comnivore predict`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd

from comnivore.arrays import Floats
from comnivore.cli.outputs import check_output, files_of
from comnivore.cli.reading import Data
from comnivore.cli.terminal import note
from comnivore.data.rows import Rows
from comnivore.encoders.workers import use_cluster
from comnivore.estimators.predictor import Predictor
from comnivore.estimators.saved import load_predictor
from comnivore.storage.files import write_atomically


def run_predict(
    model: Path, data: Path, out: Path | None, images: Path | None, cluster: str | None
) -> None:
    predictor = load_predictor(model)
    how = {"label": predictor.label, "need_label": False, "split": "test"}
    inputs = Data.read_like(data, predictor.needed, images, **how).rows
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


def _write_predictions(file: TextIO, predictor: Predictor, inputs: Rows) -> None:
    done = 0
    for predicted in predictor.predict_blocks(inputs):
        table = _table(predicted, predictor.classes)
        for paths in files_of(inputs).values():
            table.insert(0, "image", paths[done : done + len(table)])
        file.write(table.to_csv(header=done == 0, index=False, lineterminator="\n"))
        file.flush()
        done += len(table)


def _table(predicted: Floats, classes: Sequence[str]) -> pd.DataFrame:
    if not classes:
        return pd.DataFrame({"prediction": predicted})
    table = pd.DataFrame(predicted, columns=[f"probability_{name}" for name in classes])
    table.insert(0, "prediction", np.array(classes, dtype=object)[predicted.argmax(axis=1)])
    return table
