"""The default method with one stage taken out or put in.

python -m benchmarks.ablation DATA_FOLDER [--seeds 3]
"""

import argparse
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks import problems
from benchmarks.output import print_table
from comnivore import discover
from comnivore.end_models.trials import RidgeTrials
from comnivore.features.nodes import fit_nodes
from comnivore.shortcuts import groups
from comnivore.training import ridge_search, trainer

NODES = 16


def choosing(change):
    """Change the arguments of the final choice, once the shortcuts are known."""

    def choose(trials, goal, options):
        return ridge_search.search_ridges(
            *(change(trials, goal, options) if goal.shortcuts else (trials, goal, options))
        )

    return patch.object(trainer, "search_ridges", choose)


def selecting(**how):
    """The paper's step: take out of each set the nodes that discovery calls shortcuts."""

    def select(trials, goal, options):
        label = pd.Series(trials.task.y, name="label").astype("category")
        nuisance = pd.DataFrame({each.nuisance.name: each.levels for each in goal.shortcuts})
        for name, scaling in trials.scalings.items():
            nodes = fit_nodes(trials.scaled[name], "ica", NODES)
            values = pd.DataFrame(nodes.transform(trials.scaled[name])).add_prefix("node ")
            verdicts = discover(values, label=label, nuisance=nuisance, **how).verdicts
            dropped = (verdicts.verdict[values.columns] == "shortcut").to_numpy()
            print(f"{how or 'Fusion'} drops {dropped.sum()} of the {NODES} nodes of {name}.")
            kept = np.eye(len(nodes.mean)) - nodes.projection[:, dropped] @ nodes.patterns[dropped]
            trials.scalings[name] = replace(scaling, factors=scaling.matrix @ kept.astype("f"))
            trials.scaled[name] = trials.scaled[name] @ kept.astype("f")
        trials.spaces.clear()
        return trials, goal, options

    return choosing(select)


def unweighted(y, suspects):
    return np.ones(len(y))


def without_views(trials, goal, options):
    return trials, goal, [sets for sets in options if all(s.startswith("original") for s in sets)]


VARIANTS = {
    "the default": lambda: choosing(lambda *same: same),
    "without the subject view": lambda: choosing(without_views),
    "without weights": lambda: patch.object(groups, "training_weights", unweighted),
    "without the penalty": lambda: patch.object(ridge_search, "_PENALTIES", (0.0, 0.0)),
    "without the kernel": lambda: patch.object(RidgeTrials, "suits_kernel", lambda *_: False),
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
