"""`comnivore predict`."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd

from comnivore.arrays import Floats
from comnivore.cli.outputs import check_output, files_of
from comnivore.cli.reading import Data
from comnivore.cli.terminal import note
from comnivore.encoders.workers import use_cluster
from comnivore.errors import InputError
from comnivore.estimators.predictor import Predictor
from comnivore.estimators.saved import load_predictor
from comnivore.storage.files import write_atomically


def run_predict(
    model: Path,
    data: Path,
    out: Path | None,
    ids: Sequence[str],
    images: Path | None,
    cluster: str | None,
) -> None:
    predictor = load_predictor(model)
    # Every image is checked before any row goes out.
    in_blocks = not any(part.kind.name == "image" for part in predictor.needed)
    how = {"label": predictor.label, "need_label": False, "split": "test", "in_blocks": in_blocks}
    blocks = Data.blocks_like(data, predictor.needed, images, ids=ids, **how)
    first = next(blocks)
    check_output(out, [data, model], first.rows)
    tables = (table for block in chain([first], blocks) for table in _tables(predictor, block))
    with use_cluster(cluster):
        if out is None:
            _write(sys.stdout, tables)
            return
        with (
            write_atomically(out) as partial,
            partial.open("w", encoding="utf-8", errors="backslashreplace") as file,
        ):
            _write(file, tables)
    note(f"Wrote {out}.")


def _write(file: TextIO, tables: Iterable[pd.DataFrame]) -> None:
    for number, table in enumerate(tables):
        file.write(table.to_csv(header=number == 0, index=False, lineterminator="\n"))
        file.flush()


def _tables(predictor: Predictor, block: Data) -> Iterator[pd.DataFrame]:
    """What names each row, and its prediction."""
    files = dict(zip(["image"], files_of(block.rows).values(), strict=False))
    files |= {"file": list(block.files)} if block.files else {}
    names = block.columns.assign(**{k: v for k, v in files.items() if k not in block.columns})
    done = 0
    for predicted in predictor.predict_blocks(block.rows):
        table = _table(predicted, predictor.classes)
        if clash := [name for name in names if name in table]:
            raise InputError(f"The output has a column {clash[0]!r} of its own. Rename that id.")
        yield names[done : done + len(table)].reset_index(drop=True).join(table)
        done += len(table)


def _table(predicted: Floats, classes: Sequence[str]) -> pd.DataFrame:
    if not classes:
        return pd.DataFrame({"prediction": predicted})
    table = pd.DataFrame(predicted, columns=[f"probability_{name}" for name in classes])
    table.insert(0, "prediction", np.array(classes, dtype=object)[predicted.argmax(axis=1)])
    return table
