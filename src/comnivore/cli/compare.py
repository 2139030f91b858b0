"""`comnivore compare`."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from comnivore.cli.options import FitOptions
from comnivore.cli.outputs import check_output
from comnivore.cli.reading import Data, TrainingData, estimator_options
from comnivore.cli.terminal import note, say, show_table, write_file
from comnivore.data.wording import quoted
from comnivore.estimators.comparison import SCORES, compare
from comnivore.pages.figures import counted, figure


def run_compare(
    data: Path,
    test: Path,
    groups: Sequence[str],
    methods: Sequence[str] | None,
    seeds: int,
    as_json: bool,
    report: Path | None,
    options: FitOptions,
) -> None:
    training = TrainingData.read(data, options, groups)
    inputs = training.data.rows
    how = {"label": options.label, "columns": groups, "split": "test"}
    scored = Data.read_like(test, inputs.layout, options.images, **how)
    check_output(report, [data, test, options.val], inputs, scored.rows)
    note(*inputs.notes)
    if not inputs.others.empty:
        note(f"Not learned from: {quoted(inputs.others.columns)}.")
    warnings.showwarning = lambda message, *_: note(str(message))
    table = compare(
        **training.arguments(),
        test=(scored.rows, scored.labels, scored.columns),
        methods=methods,
        seeds=seeds,
        groups=training.data.pick(groups),
        validation_groups=training.validation and training.validation.pick(groups),
        task=training.task,
        **estimator_options(options),
    )

    skipped = table["note"] != ""
    note(*(f"Skipped. {why}" for why in table["note"][skipped]))
    if report:
        from comnivore.report.pages import comparison_page

        write_file(report, comparison_page(table))
    if as_json:
        print(table.assign(**table.attrs).to_json(orient="records", indent=2), flush=True)
    else:
        _show(table[~skipped], grouped=bool(groups))


def _show(table: pd.DataFrame, grouped: bool) -> None:
    metric, seeds = table.attrs["metric"], table.attrs["seeds"]
    worst = "worst class" if metric == "accuracy" and not grouped else "worst group"

    def cell(mean: float, spread: float) -> str:
        if pd.isna(mean):
            return ""
        return figure(mean, metric) + ("" if pd.isna(spread) else f" ± {figure(spread, metric)}")

    rows = [
        [
            row["method"],
            *(cell(row[name], row[f"{name}_sd"]) for name in SCORES),
            f"{row['seconds']:.1f}",
            row["labels"],
        ]
        for row in table.to_dict("records")
    ]
    show_table(
        ["method", worst, "average", "training mix", "seconds", "labels used"], "lrrrrl", rows
    )
    say()
    what = "Accuracy" if metric == "accuracy" else "RMSE"
    say(f"{what} on the test data, over {counted(seeds, 'seed')}. Seconds leave out encoding.")
