"""Every problem in one table: the default beside `erm` and `xrm`, with no hint and no validation.

python -m benchmarks.suite DATA_FOLDER [NAME]... [--seeds 3] [--method NAME]... [--save FILE]

Further methods get the true groups: `groupdro`, `named` (the default, given them as a nuisance) and
`column` (the default, with them left in the data as a column called `clinic`).
"""

import argparse
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import planted, problems
from benchmarks.output import print_table

METHODS = ("auto", "erm", "xrm")
WORST, ACCURACY, ERROR = "worst group", "average", "error"
FIGURES = {WORST: "worst group, %", ACCURACY: "accuracy, %", ERROR: "1 - AUROC, %"}


def _on_test(build, *arguments):
    return lambda data: build(*arguments, data, "test")


# Each entry: its figure, and what builds the problem, or several whose figures are averaged.
SUITE = {
    **{
        name: (WORST, partial(problems.listed_images, name))
        for name in ("xrays", "lesions", "ages", "mitoses")
    },
    "actions": (ACCURACY, partial(problems.listed_images, "actions")),
    "waterbirds": (WORST, _on_test(problems.waterbirds)),
    "celeba": (WORST, _on_test(problems.celeba)),
    "scenes": (ACCURACY, _on_test(problems.scenes)),
    "mislabelled-scenes": (ACCURACY, problems.mislabelled_scenes),
    "pacs": (ACCURACY, lambda data: list(problems.pacs(data).values())),
    "mnist": (ACCURACY, _on_test(problems.plain_digits)),
    **{name: (WORST, partial(problems.listed_texts, name)) for name in ("bios", "toxic", "news")},
    "snli": (ACCURACY, problems.text_pairs),
    **{name: (ACCURACY, partial(problems.listed_texts, name)) for name in ("banking", "imdb")},
    **{
        name: (ERROR, partial(problems.listed_table, name, regress=True))
        for name in ("prices", "california")
    },
    **{
        name: (ERROR, partial(problems.listed_table, name))
        for name in ("houses", "income", "sepsis", "rain", "churn")
    },
    "heart": (ERROR, problems.heart),
    "bikes": (ERROR, problems.bikes),
    "simulated-sites": (ACCURACY, problems.simulated_sites),
    **{
        name.replace(" ", "-"): (ACCURACY, partial(problems.planted_phrases, phrases))
        for name, phrases in planted.PHRASES.items()
    },
    "pacs-by-class": (WORST, problems.pacs_by_class),
    "tagged-intents": (ACCURACY, problems.tagged_intents),
    "zeros-and-ones": (WORST, _on_test(problems.zeros_and_ones)),
    "noisy-digits": (ACCURACY, _on_test(problems.noisy_digits)),
    "no-counter-examples": (WORST, _on_test(problems.no_counter_examples)),
    "pasted": (ACCURACY, _on_test(problems.pasted)),
    "tint": (WORST, _on_test(problems.two_shortcuts, planted.tint)),
    "mark": (WORST, _on_test(problems.two_shortcuts, planted.mark)),
}


def run(problem, figure, method, seed):
    """One fit: its figure, its CPU seconds, and the shortcuts that it acted on."""
    started = time.process_time()
    model = problem.fit(method, seed)
    seconds = time.process_time() - started
    shortcuts = model.shortcuts_
    treated = shortcuts.name[shortcuts.outcome.isin(["treated", "unconfirmed"])]
    value = problem.error(model) if figure == ERROR else problem.score(model)[figure]
    return {"value": value, "seconds": seconds, "treated": list(treated)}


def applies(method, problem):
    if method in ("named", "column", "groupdro") and not problem.environment:
        return bool(problem.groups) and problem.train[problem.groups[0]].nunique() > 1
    return method in ("auto", "erm") or (method in ("xrm", "groupdro") and not problem.regress)


def measure(name, data, methods, seeds):
    """The problem's row of the table."""
    figure, build = SUITE[name]
    splits = built if isinstance(built := build(data), list) else [built]
    row = {"problem": name, "figure": "RMSE" if splits[0].regress else FIGURES[figure]}
    for method in methods:
        if not applies(method, splits[0]):
            continue
        runs = [[run(each, figure, method, seed) for each in splits] for seed in range(seeds)]
        values = [np.mean([each["value"] for each in of_seed]) for of_seed in runs]
        row |= {method: np.mean(values), f"{method} sd": np.std(values)}
        # The least, since only a first fit pays for encoding.
        row[f"{method} CPU s"] = min(np.mean([each["seconds"] for each in s]) for s in runs)
        if method == "auto":
            found = dict.fromkeys(
                n for of_seed in runs for each in of_seed for n in each["treated"]
            )
            row["treated"] = _listing(list(found))
    return row


def _listing(names, most=4):
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", help=", ".join(SUITE))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--method", action="append")
    parser.add_argument("--save", type=Path, help="a CSV file, written again after each problem")
    arguments = parser.parse_args()
    rows = []
    for name in arguments.names or SUITE:
        rows.append(measure(name, arguments.data, arguments.method or METHODS, arguments.seeds))
        if arguments.save:
            pd.DataFrame(rows).to_csv(arguments.save, index=False)
    print_table(rows)


if __name__ == "__main__":
    main()
