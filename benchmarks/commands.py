"""Start-up, and each command's time and memory on a small and a large table, as whole processes.

python -m benchmarks.commands [--rows 150000]
"""

import argparse
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.output import print_table
from benchmarks.processes import run
from benchmarks.simulated_tables import Sites

HELP_RUNS = 11
SMALL_ROWS = 3_000
PROGRAMS = {
    "an empty Typer program's help": ("benchmarks.empty_typer", "--help"),
    "comnivore --help": ("comnivore", "--help"),
    "comnivore fit --help": ("comnivore", "fit", "--help"),
}


def start_up():
    runs = [run(what, *command) for _ in range(HELP_RUNS) for what, command in PROGRAMS.items()]
    medians = pd.DataFrame(runs).groupby("run", sort=False)[["seconds", "CPU seconds"]].median()
    return medians.assign(ratio=medians["seconds"] / medians["seconds"].iloc[0]).reset_index()


def on_a_table(rows, work):
    data, model = work / f"{rows}.csv", work / f"model-{rows}"
    Sites(rows=rows // 3).draw(seed=1000)[0].to_csv(data, index=False, chunksize=5_000)
    commands = {
        "fit": (data, "--env", "site", "--out", model),
        "predict": (model, data),
        "evaluate": (model, data, "--group", "site"),
        "discover": (data, "--env", "site"),
    }
    return [{"rows": rows} | run(name, "comnivore", name, *rest) for name, rest in commands.items()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", help="not used: this benchmark makes its own data")
    parser.add_argument("--rows", type=int, default=150_000)
    large = parser.parse_args().rows
    print_table(start_up(), f"Start-up, the median of {HELP_RUNS} runs", digits=2)
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        print_table([run("demo", "comnivore", "demo", "--out", work / "demo")], "The demo")
        print_table(on_a_table(SMALL_ROWS, work) + on_a_table(large, work), "Tables of 11 features")


if __name__ == "__main__":
    main()
