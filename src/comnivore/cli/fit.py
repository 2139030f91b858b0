"""`comnivore fit`."""

import warnings
from pathlib import Path

from comnivore.cli.options import FitOptions
from comnivore.cli.outputs import check_output, files_of
from comnivore.cli.reading import TrainingData, estimator_options
from comnivore.cli.terminal import note, say, write_file
from comnivore.errors import InputError, NoEffectWarning
from comnivore.estimators.classifier import ComnivoreClassifier
from comnivore.estimators.regressor import ComnivoreRegressor
from comnivore.report.spreadsheet import to_csv
from comnivore.report.summary import SHARING_NOTE, Summary
from comnivore.storage.folder import check_destination


def run_fit(data: Path, out: Path, method: str, weights: Path | None, options: FitOptions) -> None:
    check_destination(out)
    training = TrainingData.read(data, options)
    inputs = training.data.rows
    check_output(weights, [data, options.val], inputs)
    if weights and weights.resolve().is_relative_to(out.resolve()):
        raise InputError(f"{weights} lists training rows: keep it out of the model's folder.")

    kind = ComnivoreClassifier if training.task == "classify" else ComnivoreRegressor
    with warnings.catch_warnings(action="ignore", category=NoEffectWarning):  # The notes say it.
        estimator = kind(method, **estimator_options(options)).fit(**training.arguments())
    estimator.save(out)
    if weights:
        rows = estimator.weights_.copy()
        for paths in files_of(inputs).values():
            rows["image"] = [str(paths[row - 1]) for row in rows["row"]]
        write_file(weights, to_csv(rows))
    show_summary(estimator.summary_)
    saved = f"Saved the model in {out}. Open {out / 'report.html'} for the evidence."
    note("", saved, SHARING_NOTE)


def show_summary(summary: Summary) -> None:
    headline, *rest = summary.lines()
    say(headline, "bold")
    for line in rest:
        say(line)
