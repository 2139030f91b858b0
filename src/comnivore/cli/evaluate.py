"""`comnivore evaluate`."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from comnivore.cli.outputs import check_output
from comnivore.cli.reading import Data
from comnivore.cli.terminal import note, say, show_table, write_file
from comnivore.data.cells import category_text
from comnivore.data.labels import UNLABELLED
from comnivore.data.wording import quoted
from comnivore.encoders.workers import use_cluster
from comnivore.estimators.saved import load_predictor
from comnivore.evaluation.scores import Evaluation, Score
from comnivore.pages.figures import counted, figure, interval


def run_evaluate(
    model: Path,
    data: Path,
    groups: Sequence[str],
    label: str | None,
    as_json: bool,
    report: Path | None,
    images: Path | None,
    cluster: str | None,
) -> None:
    predictor = load_predictor(model)
    how = {"label": label or predictor.label, "columns": groups, "split": "test"}
    dataset = Data.read_like(data, predictor.needed, images, **how)
    check_output(report, [data, model], dataset.rows)
    with use_cluster(cluster):
        evaluation = predictor.evaluate(dataset.rows, dataset.labels, dataset.columns)

    if unlabelled := len(dataset.rows) - evaluation.overall.rows:
        note(f"Left out {counted(unlabelled, 'row')} with no label (empty or -1).")
    if (category_text(dataset.labels) == UNLABELLED).all():
        note("Every label is -1, which is a class of this model but may mean no label.")
    if unseen := evaluation.unseen_classes:
        note(f"The model never saw the label {quoted(unseen)}, so those rows count as errors.")
    if report:
        from comnivore.report.pages import evaluation_page

        write_file(report, evaluation_page(evaluation))
    if as_json:
        print(json.dumps(evaluation.to_dict(), indent=2, ensure_ascii=False), flush=True)
    else:
        _show(evaluation, predictor.label)


def _show(evaluation: Evaluation, label: str) -> None:
    metric = evaluation.metric

    def rows(scores: Iterable[Score], prefix: str = "") -> list[list[str]]:
        return [
            [prefix + s.name, f"{s.rows:,}", figure(s.value, metric), interval(s, metric)]
            for s in scores
        ]

    show_table(
        ["", "rows", "accuracy" if metric == "accuracy" else "RMSE", "95% interval"],
        "lrrr",
        rows([evaluation.overall]),
        rows(evaluation.classes.itertuples(), f"{label}="),
        rows(evaluation.groups.itertuples()),
    )
    say()
    if not (evaluation.groups.empty and evaluation.classes.empty):
        worst, what = evaluation.worst_group, "class" if evaluation.groups.empty else "group"
        scored = f"{figure(worst.value, metric)} ({interval(worst, metric)})"
        say(f"Worst {what}: {scored}, on {worst.name}", "bold")
    if evaluation.auroc is not None:
        say(f"AUROC: {evaluation.auroc:.3f}")
