"""The default method with one source or remedy taken out, or with one constant changed.

python -m benchmarks.ablation DATA_FOLDER [sources | constants] [--problem NAME]... [--only WORDS]
"""

import argparse
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks.output import print_table
from benchmarks.suite import SUITE, run
from comnivore import discover
from comnivore.features.nodes import fit_nodes
from comnivore.kinds.image import nuisances as of_images
from comnivore.kinds.text import nuisances as of_texts
from comnivore.shortcuts import evidence, gathering, judging, suspects
from comnivore.training import ridge_search, trainer

PROBLEMS = (
    *("xrays", "lesions", "ages", "bios", "waterbirds", "celeba", "actions"),
    *("no-counter-examples", "pasted", "tint", "scenes", "mislabelled-scenes", "mitoses", "imdb"),
)
NODES = 16


def changing(module, name, change):
    """Pass what a function returns through `change`."""
    original = getattr(module, name)
    return patch.object(module, name, lambda *arguments: change(original(*arguments)))


def without_shortcut_nodes(trials, goal, options):
    """The paper's step: take out of each set the nodes that discovery calls shortcuts."""
    label = pd.Series(trials.task.y, name="label").astype("category")
    nuisance = pd.DataFrame({each.nuisance.name: each.levels for each in goal.shortcuts})
    for name, scaling in trials.scalings.items() if goal.shortcuts else ():
        if scaling.factors.ndim == 2:
            nodes = fit_nodes(trials.scaled[name], "ica", NODES)
            values = pd.DataFrame(nodes.transform(trials.scaled[name])).add_prefix("node ")
            verdicts = discover(values, label=label, nuisance=nuisance).verdicts
            dropped = (verdicts.verdict[values.columns] == "shortcut").to_numpy()
            kept = np.eye(len(nodes.mean)) - nodes.projection[:, dropped] @ nodes.patterns[dropped]
            trials.scalings[name] = replace(scaling, factors=scaling.matrix @ kept.astype("f"))
            trials.scaled[name] = trials.scaled[name] @ kept.astype("f")
            trials.spaces.clear()
    return ridge_search.search_ridges(trials, goal, options)


def without_source(source):
    def rest(nuisances):
        return tuple(each for each in nuisances if each.source != source)

    return [changing(of_images, "_removed_by_views", rest)]


def without_vote(vote):
    return [changing(judging, "_votes", lambda votes: tuple(set(votes) - {vote}))]


SOURCES = {
    "without hidden splits": [changing(gathering, "find_splits", lambda _: [])],
    "without directions as guesses": [
        changing(gathering, "two_sided_directions", lambda found: found[:, :0])
    ],
    "without the background": without_source("view"),
    "without image properties": without_source("property"),
    "without word lists": [changing(of_texts, "word_list_nuisances", lambda _: [])],
    "without class names": [
        changing(m, "telling_names", lambda _: []) for m in (of_images, of_texts)
    ],
    "without the usual suspects' vote": without_vote("usual suspect"),
    "without the held-out rows' vote": without_vote("held-out rows"),
    "without the correction": [
        changing(ridge_search, "_design", lambda d: replace(d, corrected=False))
    ],
    "without weights": [changing(ridge_search, "_design", lambda d: replace(d, balanced=False))],
    "with the paper's selection of nodes": [
        patch.object(trainer, "search_ridges", without_shortcut_nodes)
    ],
}
CONSTANTS = {
    f"{name.strip('_')} times {factor}": [
        patch.object(module, name, factor * getattr(module, name))
    ]
    for module, names in {
        suspects: ("_CLEAR_SEPARATION", "_WIDE_SEPARATION", "_GUESS_DEPTH", "_SPLIT_DEPTH"),
        evidence: ("_LEAST_GAP", "_LEAST_LEANING"),
        judging: ("_GIVES_LABEL_AWAY", "_STRONG", "_EASY_WITHOUT"),
    }.items()
    for name in names
    for factor in (0.75, 1.25)
}


def figures(problems, patches=()):
    with ExitStack() as stack:
        for each in patches:
            stack.enter_context(each)
        return pd.Series({n: run(p, SUITE[n][0], "auto", 0)["value"] for n, p in problems.items()})


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("part", nargs="?", choices=["sources", "constants"], default="sources")
    parser.add_argument("--problem", action="append")
    parser.add_argument("--only", default="", help="words that a variant's name must have")
    arguments = parser.parse_args()
    problems = {name: SUITE[name][1](arguments.data) for name in arguments.problem or PROBLEMS}
    usual, rows = figures(problems), []
    for name, patches in (SOURCES if arguments.part == "sources" else CONSTANTS).items():
        if arguments.only not in name:
            continue
        change = figures(problems, patches) - usual
        moved = ", ".join(f"{n} {each:+.1f}" for n, each in change.items() if abs(each) >= 1)
        rows.append(
            {"variant": name, "change of the mean": change.mean(), "a point or more": moved}
        )
    print_table(rows, f"The default's mean is {usual.mean():.1f}")


if __name__ == "__main__":
    main()
