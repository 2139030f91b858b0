"""Start-up, and the time and memory of every command and Python entry point, small and large.

python -m benchmarks.commands [--only start-up|commands|python]...
"""

import argparse
import re
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.output import print_table
from benchmarks.processes import run
from benchmarks.simulated_tables import Sites

HELP_RUNS = 11
PROGRAMS = {
    "an empty Typer program's help": ("benchmarks.empty_typer", "--help"),
    "comnivore --help": ("comnivore", "--help"),
    "comnivore fit --help": ("comnivore", "fit", "--help"),
}
TABLE_ROWS = (3_000, 150_000)
EMBEDDING_ROWS, DIMENSIONS = (1_000, 30_000), 256
IMAGE_ROWS = (1_300, 13_000)
GRAPH_NODES = (10, 100)


def start_up():
    runs = [run(what, *command) for _ in range(HELP_RUNS) for what, command in PROGRAMS.items()]
    medians = pd.DataFrame(runs).groupby("run", sort=False)[["seconds", "CPU seconds"]].median()
    table = medians.assign(ratio=medians["CPU seconds"] / medians["CPU seconds"].iloc[0])
    print_table(table.reset_index(), f"Start-up, the median of {HELP_RUNS} runs", digits=2)


def commands():
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        model = work / "model"
        results = _run_all("1,797 images", demo=("--out", work / "demo"))
        digits = pd.read_csv(work / "demo" / "train.csv")
        for rows in IMAGE_ROWS:
            data = work / "demo" / f"{rows}.csv"
            pd.concat([digits] * (rows // len(digits))).to_csv(data, index=False)
            results += _run_all(
                f"{rows:,} images",
                embed=(data, "--encoder", "pixels", "--out", work / "images.npz"),
                predict=(work / "demo" / "model", data),
            )
        for rows in TABLE_ROWS:
            data = work / f"{rows}.csv"
            _sites(rows).to_csv(data, index=False, chunksize=5_000)
            pair = ("--method", "auto", "--method", "erm", "--seeds", "1")
            results += _run_all(
                f"table of {rows:,} rows",
                fit=(data, "--env", "site", "--out", model),
                predict=(model, data),
                evaluate=(model, data, "--group", "site"),
                discover=(data, "--env", "site"),
                compare=(data, "--test", data, "--env", "site", *pair),
            )
    print_table(results, "Commands, as whole processes")


def python():
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model")
        _on_a_table(300, model)  # Imports and compiled code are paid for here.
        results = [result for rows in TABLE_ROWS for result in _on_a_table(rows, model)]
        results += [result for rows in EMBEDDING_ROWS for result in _on_embeddings(rows)]
        results += [result for nodes in GRAPH_NODES for result in _on_graphs(nodes)]
    print_table(results, "Python, after imports", digits=2)


def _on_a_table(rows, folder):
    import comnivore as c

    X = _sites(rows)
    y, site = X.pop("label"), X.pop("site")
    rest, number = X.drop(columns="stable_0"), X["stable_0"]
    model = c.ComnivoreClassifier()
    calls = {
        "ComnivoreClassifier.fit": lambda: model.fit(X, y, environments=site),
        "predict_proba": lambda: model.predict_proba(X),
        "evaluate": lambda: model.evaluate(X, y, site),
        "save": lambda: model.save(folder),
        "load": lambda: c.load(folder),
        "ComnivoreRegressor.fit": lambda: c.ComnivoreRegressor().fit(
            rest, number, environments=site
        ),
        "CausalSelector.fit": lambda: c.CausalSelector().fit(X, y, environments=site),
        "discover": lambda: c.discover(X, label=y, environments=site),
        "compare": lambda: c.compare(X, y, test=(X, y), methods="erm", seeds=1),
    }
    return _call_all(f"table of {rows:,} rows", calls)


def _on_embeddings(rows):
    from comnivore import ComnivoreClassifier

    rng = np.random.default_rng(0)
    y = rng.integers(2, size=rows)
    place = np.where(rng.random(rows) < 0.95, y, 1 - y)
    axes = rng.normal(size=(2, DIMENSIONS)) / DIMENSIONS**0.5
    X = np.column_stack([3 * y, 6 * place]) @ axes + rng.normal(size=(rows, DIMENSIONS))
    X, model = X.astype(np.float32), ComnivoreClassifier()
    calls = {
        "ComnivoreClassifier.fit": lambda: model.fit(X, y),
        "predict_proba": lambda: model.predict_proba(X),
    }
    return _call_all(f"{rows:,} embeddings", calls)


def _on_graphs(nodes):
    from comnivore import fuse_graphs

    rng = np.random.default_rng(0)
    truth = np.triu(rng.random((nodes, nodes)) < 3 / nodes, 1)
    flips = (rng.random((9, nodes, nodes)) < 0.5 / nodes) & ~np.eye(nodes, dtype=bool)
    graphs = list((truth ^ flips).astype(int))
    return _call_all(f"9 graphs of {nodes} nodes", {"fuse_graphs": lambda: fuse_graphs(graphs)})


def _sites(rows):
    return Sites(rows=rows // 3).draw(seed=1000)[0].copy()


def _run_all(size, **arguments):
    return [
        {"input": size} | run(name, "comnivore", name, *rest) for name, rest in arguments.items()
    ]


def _call_all(size, calls):
    return [{"input": size, "call": name} | _measure(call) for name, call in calls.items()]


def _measure(call):
    """Linux only: writing 5 to clear_refs brings the process's peak memory down to its present."""
    Path("/proc/self/clear_refs").write_text("5")
    peak, started, used = _peak_mb(), time.perf_counter(), time.process_time()
    call()
    return {
        "seconds": time.perf_counter() - started,
        "CPU seconds": time.process_time() - used,
        "peak MB added": _peak_mb() - peak,
    }


def _peak_mb():
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) // 1024


def main():
    parts = {"start-up": start_up, "commands": commands, "python": python}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", help="not used: this benchmark makes its own data")
    parser.add_argument("--only", choices=parts, action="append")
    for name in parser.parse_args().only or parts:
        parts[name]()


if __name__ == "__main__":
    main()
