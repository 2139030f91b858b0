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
from comnivore.estimators.reports import report_path
from comnivore.report.spreadsheet import to_csv
from comnivore.report.summary import Summary
from comnivore.storage.folder import check_destination


def run_fit(
    data: Path,
    out: Path,
    method: str,
    report: Path | None,
    mislabelled: Path | None,
    weights: Path | None,
    options: FitOptions,
) -> None:
    check_destination(out)
    report = report_path(out, report)
    _check_apart(out, [report, *filter(None, (mislabelled, weights))])
    training = TrainingData.read(data, options)
    inputs = training.data.rows
    for path in (mislabelled, weights):
        check_output(path, [data, options.val], inputs)
    if weights and inputs.any_column(str(weights)) is not None:
        raise InputError(
            f"--weights names a file to write. To weight the rows, use --weight {weights}."
        )

    kind = ComnivoreClassifier if training.task == "classify" else ComnivoreRegressor
    with warnings.catch_warnings(action="ignore", category=NoEffectWarning):  # The notes say it.
        estimator = kind(method, **estimator_options(options)).fit(**training.arguments())
    estimator.save(out, report)
    if mislabelled:
        write_file(mislabelled, to_csv(estimator.summary_.mislabelled))
    if weights:
        rows = estimator.weights_.copy()
        for paths in files_of(inputs).values():
            rows["image"] = [str(paths[row - 1]) for row in rows["row"]]
        write_file(weights, to_csv(rows))
    show_summary(estimator.summary_)
    note(
        "",
        f"Saved the model in {out}. That folder holds no training row, so you can share it.",
        f"Open {report} for the evidence. It shows examples from your training data.",
    )


def _check_apart(folder: Path, files: list[Path]) -> None:
    """Files that list training rows must lie outside the model's folder, and differ."""
    places = [path.expanduser().resolve() for path in files]
    for path, place in zip(files, places, strict=True):
        if place.is_relative_to(folder.expanduser().resolve()):
            raise InputError(f"{path} lists training rows: keep it out of the model's folder.")
        if places.count(place) > 1:
            raise InputError(f"{path} is named for two outputs. Give each a file of its own.")


def show_summary(summary: Summary) -> None:
    headline, *rest = summary.lines()
    say(headline, "bold")
    for line in rest:
        say(line)
