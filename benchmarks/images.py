"""The default method beside the baselines, on every image benchmark.

python -m benchmarks.images DATA_FOLDER [NAME]... [--seeds 3] [--split test] [--precision fp32]
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import planted, problems
from benchmarks.output import print_table

WITH_GROUPS = ("groupdro", "irm", "rex")
BENCHMARKS = {
    "waterbirds": (problems.waterbirds, ("erm", "xrm", *WITH_GROUPS, "dfr")),
    "celeba": (problems.celeba, ("erm", "xrm", "groupdro")),
    "celeba-avoid": (lambda *at: problems.celeba(*at).using(avoid=["man", "woman"]), ()),
    "scenes": (problems.scenes, ("erm",)),
    "no-counter-examples": (problems.no_counter_examples, ("erm",)),
    "pasted": (problems.pasted, ("erm",)),
    "tint": (partial(problems.two_shortcuts, planted.tint), ("erm",)),
    "mark": (partial(problems.two_shortcuts, planted.mark), ("erm",)),
    "zeros-and-ones": (problems.zeros_and_ones, ("erm",)),
    "noisy-digits": (problems.noisy_digits, ("erm",)),
    "plain-digits": (problems.plain_digits, ("erm",)),
}
CONFIDENCE_BINS = 10


def findings(problem, model):
    """What a default fit said, and how its probabilities and estimate held on the test rows."""
    found = [
        f"{each.name} ({', '.join(each.words[:4])}): {each.outcome}".replace(" ()", "")
        for each in model.shortcuts_.itertuples()
    ]
    estimate = model.summary_.ours.worst_group
    return {
        "seed": model.random_state,
        "found": "; ".join(found),
        "chosen": model.summary_.tried.candidate[0],
        "estimated worst": f"{estimate.value:.1%} ({estimate.low:.1%} to {estimate.high:.1%})",
        "worst group": problem.score(model)["worst group"],
        "calibration error": calibration_error(problem, model),
    }


def calibration_error(problem, model):
    """The mean gap between confidence and accuracy, in points, with the test groups balanced."""
    test = problem.test
    probabilities = model.predict_proba(list(test.image))
    confidence = probabilities.max(axis=1)
    gaps = (model.classes_[probabilities.argmax(axis=1)] == test.label) - confidence
    weights = 1 / test.groupby(["label", *problem.groups]).label.transform("size")
    bins = (confidence * CONFIDENCE_BINS).astype(int).clip(max=CONFIDENCE_BINS - 1)
    return 100 * np.abs(np.bincount(bins, weights * gaps)).sum() / weights.sum()


def run(name, problem, baselines, seeds):
    ours, models = problem.measure("auto", seeds)
    print_table([ours, *(problem.measure(method, seeds)[0] for method in baselines)], name)
    print_table([findings(problem, model) for model in models], f"{name}: what the default said")


def run_pacs(data, seeds, precision):
    rows = [
        {"method": method}
        | {
            domain: problem.using(precision=precision).measure(method, seeds)[0]["average"]
            for domain, problem in problems.pacs(data).items()
        }
        for method in ("auto", "erm", "xrm", *WITH_GROUPS)
    ]
    table = pd.DataFrame(rows)
    print_table(table.assign(mean=table.mean(axis=1, numeric_only=True)), "pacs", digits=2)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", help=", ".join([*BENCHMARKS, "pacs"]))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--split", choices=["val", "test"], default="test")
    parser.add_argument("--precision", choices=["auto", "fp32"], default="auto")
    arguments = parser.parse_args()
    for name in arguments.names or [*BENCHMARKS, "pacs"]:
        if name == "pacs":
            run_pacs(arguments.data, arguments.seeds, arguments.precision)
        else:
            build, baselines = BENCHMARKS[name]
            problem = build(arguments.data, arguments.split).using(precision=arguments.precision)
            run(name, problem, baselines, arguments.seeds)


if __name__ == "__main__":
    main()
