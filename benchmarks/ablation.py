"""The default method with one stage taken out or put in.

python -m benchmarks.ablation DATA_FOLDER [--seeds 3]
"""

import argparse
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from comnivore.methods.robust import choice, fit, trials

from benchmarks import problems
from benchmarks.output import print_table
from comnivore import discover
from comnivore.features.nodes import fit_nodes

NODES = 16


def choosing(change):
    """Change the arguments of the final choice, once the shortcuts are known."""

    def choose(bench, goal, options):
        return choice.choose(
            *(change(bench, goal, options) if goal.shortcuts else (bench, goal, options))
        )

    return patch.object(fit, "choose", choose)


def selecting(**how):
    """The paper's step: take out of each set the nodes that discovery calls shortcuts."""

    def select(bench, goal, options):
        label = pd.Series(bench.task.y, name="label").astype("category")
        nuisance = pd.DataFrame({each.nuisance.name: each.levels for each in goal.shortcuts})
        for name, scaling in bench.scalings.items():
            nodes = fit_nodes(bench.scaled[name], "ica", NODES)
            values = pd.DataFrame(nodes.transform(bench.scaled[name])).add_prefix("node ")
            verdicts = discover(values, label=label, nuisance=nuisance, **how).verdicts
            dropped = (verdicts.verdict[values.columns] == "shortcut").to_numpy()
            print(f"{how or 'Fusion'} drops {dropped.sum()} of the {NODES} nodes of {name}.")
            kept = np.eye(len(nodes.mean)) - nodes.projection[:, dropped] @ nodes.patterns[dropped]
            bench.scalings[name] = replace(scaling, factors=scaling.matrix @ kept.astype("f"))
            bench.scaled[name] = bench.scaled[name] @ kept.astype("f")
        bench.spaces.clear()
        return bench, goal, options

    return choosing(select)


def unweighted(y, suspects):
    return np.ones(len(y))


def without_views(bench, goal, options):
    return bench, goal, [sets for sets in options if all(s.startswith("original") for s in sets)]


VARIANTS = {
    "the default": lambda: choosing(lambda *same: same),
    "without the subject view": lambda: choosing(without_views),
    "without weights": lambda: patch.object(trials, "training_weights", unweighted),
    "without the penalty": lambda: patch.object(choice, "_PENALTIES", (0.0, 0.0)),
    "without the kernel": lambda: patch.object(trials.Bench, "suits_kernel", lambda *_: False),
    "with selection by fusion": selecting,
    "with selection by a majority": lambda: selecting(fusion="majority"),
    "with selection by PC alone": lambda: selecting(voters=["pc"]),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    for build in (problems.waterbirds, problems.celeba):
        problem, rows = build(arguments.data, "test"), []
        for name, variant in VARIANTS.items():
            with variant():
                rows.append(problem.measure("auto", arguments.seeds)[0] | {"method": name})
        print_table(rows, build.__name__)


if __name__ == "__main__":
    main()
