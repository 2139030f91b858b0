"""`comnivore demo`."""

import shlex
from pathlib import Path

from comnivore.cli.fit import show_summary
from comnivore.cli.reading import Data
from comnivore.cli.terminal import say, say_command, show_table
from comnivore.data.parts import NamedInputs
from comnivore.demo import ODD_SHARE, write_digits
from comnivore.estimators.classifier import ComnivoreClassifier
from comnivore.estimators.reports import report_path
from comnivore.pages.figures import figure, interval


def run_demo(out: Path) -> None:
    tables = write_digits(out.expanduser())
    train, test = (Data.read(table, NamedInputs(), ignore=["colour"]) for table in tables)
    say(
        f"In these {len(train.rows):,} handwritten digits, each digit has its own colour, with "
        f"{ODD_SHARE:.0%} of exceptions. Comnivore gets the images and labels, and nothing else."
    )
    say()
    ours = ComnivoreClassifier(encoder="pixels").fit(train.rows, train.labels)
    ours.save(out / "model")
    show_summary(ours.summary_)

    ordinary = ComnivoreClassifier("erm", encoder="pixels").fit(train.rows, train.labels)
    rows = []
    for name, estimator in {"ordinary training": ordinary, "Comnivore": ours}.items():
        score = estimator.evaluate(test.rows, test.labels).overall
        rows.append([name, figure(score.value), interval(score, "accuracy")])
    say()
    say(f"On {len(test.rows):,} new digits, with the colours reversed:", "bold")
    show_table(["", "accuracy", "95% interval"], "lrr", rows)
    say()
    _suggest(out / "model", *tables)


def _suggest(model: Path, *tables: Path) -> None:
    folder, train, test = (shlex.quote(str(path)) for path in (model, *tables))
    say(f"Open {report_path(model)} to see the shortcut. Then try:")
    say_command(f"comnivore evaluate {folder} {test} --group colour")
    say_command(f"comnivore predict {folder} {test}")
    say_command(f"comnivore compare {train} --test {test} --encoder pixels --seeds 1")
