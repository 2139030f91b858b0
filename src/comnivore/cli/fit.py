"""`comnivore fit`."""

from pathlib import Path

import pandas as pd

from comnivore.cli.options import FitOptions
from comnivore.cli.outputs import check_output
from comnivore.cli.reading import TrainingData, estimator_options
from comnivore.cli.terminal import note, say, write_file
from comnivore.data.inputs import Inputs
from comnivore.errors import InputError
from comnivore.estimators.classifier import ComnivoreClassifier
from comnivore.estimators.regressor import ComnivoreRegressor
from comnivore.report.spreadsheet import to_csv
from comnivore.report.summary import SHARING_NOTE, Summary
from comnivore.storage.folder import check_destination


def run_fit(data: Path, out: Path, method: str, weights: Path | None, options: FitOptions) -> None:
    check_destination(out)
    training = TrainingData.read(data, options)
    inputs = training.dataset.inputs
    check_output(weights, [data, options.val], inputs)
    if weights and weights.resolve().is_relative_to(out.resolve()):
        raise InputError(f"{weights} lists training rows: keep it out of the model's folder.")

    kind = ComnivoreClassifier if training.task == "classify" else ComnivoreRegressor
    estimator = kind(method, **estimator_options(options)).fit(**training.arguments())
    estimator.save(out)
    if weights:
        write_file(weights, to_csv(_with_images(estimator.weights_, inputs)))
    show_summary(estimator.summary_)
    saved = f"Saved the model in {out}. Open {out / 'report.html'} for the evidence."
    note("", saved, SHARING_NOTE)


def show_summary(summary: Summary) -> None:
    headline, *rest = summary.lines()
    say(headline, "bold")
    for line in rest:
        say(line)


def _with_images(rows: pd.DataFrame, inputs: Inputs) -> pd.DataFrame:
    if inputs.kind != "images":
        return rows
    return rows.assign(image=[str(inputs.rows[row - 1]) for row in rows["row"]])
