"""Fusion beside a majority vote, Snorkel's label model and each voter alone.

python -m benchmarks.fusion [DATA_FOLDER] [--only votes|tables] [--repeats N]

Given the folder that holds sachs/, it scores the voters and fusers on that data instead.
"""

import argparse
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import simulated_votes
from benchmarks.output import print_table
from benchmarks.simulated_graphs import adjacency_from_marks, random_dag, simulate
from comnivore import fuse_graphs
from comnivore.causal.discover import DEFAULT_VOTERS, fuse_table_votes
from comnivore.causal.fusion.fuse import fuse
from comnivore.voters.graph import equivalence_class
from comnivore.voters.registry import GRAPH_VOTERS
from comnivore.voters.voting import collect_votes

# Each panel's last voter is its poorest.
PANELS = {
    "error rates 5% to 35%": simulated_votes.symmetric_voters,
    "timid and bold": simulated_votes.timid_and_bold_voters,
    "edges dropped, reversed and added": simulated_votes.editing_voters,
    "all at 15%": simulated_votes.equal_voters,
}
TABLES = (8, 500, 2.0), (12, 1000, 3.0), (16, 2000, 2.5)  # variables, rows, mean degree


def errors(adjacency, truth):
    """The pairs whose edge is missing, extra, or not directed as it should be."""
    wrong = np.asarray(adjacency, dtype=bool) != np.asarray(truth, dtype=bool)
    return int(np.triu(wrong | wrong.T).sum())


def snorkel(graphs):
    """A row for each entry of the matrix. It is told the majority's share of edges."""
    from snorkel.labeling.model import LabelModel

    entries = ~np.eye(len(graphs[0]), dtype=bool)
    votes = np.column_stack([graph[entries] for graph in graphs]).astype(int)
    density = np.clip(np.mean(votes.mean(axis=1) > 0.5), 0.01, 0.99)
    model = LabelModel(verbose=False)
    balance = [1 - density, density]
    model.fit(votes, class_balance=balance, n_epochs=500, seed=0, progress_bar=False)
    fused = np.zeros(entries.shape, dtype=bool)
    fused[entries] = model.predict_proba(votes)[:, 1] > 0.5
    return fused


def on_simulated_votes(repeats):
    rows = []
    for (name, panel), noise in product(PANELS.items(), (None, 0.01, 0.05)):
        if noise and panel is simulated_votes.equal_voters:
            continue
        for size, seed in product((10, 15, 20), range(2 * repeats)):
            rng = np.random.default_rng([size, seed])
            truth = random_dag(size, 3, rng)
            distinct = panel(truth, rng)
            copies = simulated_votes.near_copies(distinct[-1], 5, noise, rng) if noise else []
            graphs = {
                "V": fuse_graphs(distinct + copies, fusion="v").adjacency,
                "G": fuse_graphs(distinct + copies, fusion="g").adjacency,
                "majority": np.mean(distinct + copies, axis=0) > 0.5,
                "majority of the distinct": np.mean(distinct, axis=0) > 0.5,
                "Snorkel": snorkel(distinct + copies),
                **dict(enumerate(distinct)),
            }
            case = {"voters": name, "near-copies": f"5, {noise:.0%} changed" if noise else "none"}
            rows.append(case | {key: errors(graph, truth) for key, graph in graphs.items()})
    means = pd.DataFrame(rows).groupby(["near-copies", "voters"], sort=False).mean()
    alone = list(range(len(distinct)))
    means = means.drop(columns=alone).assign(**{"best voter": means[alone].min(axis=1)})
    print_table(means.reset_index(), "Simulated votes: wrong pairs a graph")


def graphs_from(votes, names):
    alone = {vote.voter: fuse([vote], names).adjacency for vote in votes}
    default = [vote for vote in votes if vote.voter in DEFAULT_VOTERS]
    return {
        "`discover`: V on its five voters": fuse_table_votes(default, names).adjacency,
        "V on all nine": fuse_table_votes(votes, names, "v").adjacency,
        "G on all nine": fuse_table_votes(votes, names, "g").adjacency,
        "V, voters unnamed": fuse_graphs(alone.values(), fusion="v").adjacency,
        "G, voters unnamed": fuse_graphs(alone.values(), fusion="g").adjacency,
        "the paper's reciprocal rule": fuse(votes, names, "reciprocal").adjacency,
        "majority of all nine": np.mean(list(alone.values()), axis=0) > 0.5,
        "majority of the five": np.mean([alone[name] for name in DEFAULT_VOTERS], axis=0) > 0.5,
        "Snorkel on all nine": snorkel(list(alone.values())),
    } | alone


def on_real_voters(repeats):
    rows = []
    cases = product(range(repeats), TABLES, (True, False), (True, False), (0, 2))
    for seed, (_, (size, length, degree), linear, gaussian, hidden) in enumerate(cases):
        drawn = simulate(
            size, length, degree=degree, linear=linear, gaussian=gaussian, hidden=hidden, seed=seed
        )
        votes = collect_votes(drawn.frame, GRAPH_VOTERS)
        same_class = adjacency_from_marks(equivalence_class(drawn.adjacency))
        kind = ("linear" if linear else "non-linear") + (", hidden causes" if hidden else "")
        for method, graph in graphs_from(votes, tuple(drawn.frame)).items():
            wrong = errors(graph, drawn.adjacency)
            in_class = errors(graph, same_class)
            rows.append({"": method, "all": wrong, kind: wrong, "all, against the CPDAG": in_class})
    means = pd.DataFrame(rows).groupby("", sort=False).mean().reset_index()
    print_table(means, f"Real voters on {seed + 1} tables: wrong pairs a graph", digits=2)


def on_sachs(folder):
    cells = pd.read_csv(folder / "sachs" / "cells.csv")
    proteins = cells.select_dtypes("float")
    reference = np.zeros((proteins.shape[1],) * 2, dtype=bool)
    for edge in pd.read_csv(folder / "sachs" / "reference_graph.csv").to_numpy():
        reference[tuple(proteins.columns.get_indexer(edge))] = True
    methods = {"`discover`": (DEFAULT_VOTERS, "v")}
    methods |= {f"{name} on all nine": (GRAPH_VOTERS, name.lower()) for name in ("V", "G")}
    methods |= {"majority of all nine": (GRAPH_VOTERS, "majority")}
    methods |= {name: ([name], "v") for name in GRAPH_VOTERS}
    for title, environments in ("all cells pooled", None), ("by condition", cells["condition"]):
        rows = []
        votes = collect_votes(proteins, GRAPH_VOTERS, environments=environments)
        for method, (voters, fusion) in methods.items():
            chosen = [vote for vote in votes if vote.voter in voters]
            found = fuse_table_votes(chosen, tuple(proteins), fusion).adjacency == 1
            links = np.triu(found | found.T)
            rows.append(
                {
                    "": method,
                    "edges": links.sum(),
                    "in the reference": (links & (reference | reference.T)).sum(),
                    "directed as there": (found & ~found.T & reference).sum(),
                    "wrong pairs": errors(found, reference),
                }
            )
        print_table(rows, f"Sachs, {title}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--repeats", type=int, default=2)
    parts = {"votes": on_simulated_votes, "tables": on_real_voters}
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    if arguments.folder:
        on_sachs(arguments.folder)
        return
    for part in [arguments.only] if arguments.only else parts:
        parts[part](arguments.repeats)


if __name__ == "__main__":
    main()
