"""A default fit on many embeddings beside one logistic regression, as whole processes.

python -m benchmarks.large_fit [--rows 30000 300000]
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.output import print_table
from benchmarks.processes import run

WIDTH = 768
AGREEMENT = np.array([0.95, 0.9, 0.8])


def write_embeddings(path, rows):
    """Three sites, a shortcut, and variances that fall off as those of real embeddings do."""
    rng = np.random.default_rng(0)
    y, site = rng.integers(0, 2, rows), rng.integers(0, len(AGREEMENT), rows)
    hidden = rng.standard_normal((rows, WIDTH), dtype=np.float32)
    hidden[:, 0] += 6 * (y == (rng.random(rows) < AGREEMENT[site]))
    hidden[:, 1] += 2 * site
    hidden[:, 10:42] += 0.5 * y[:, None]
    rotation = np.linalg.qr(rng.normal(size=(WIDTH, WIDTH)))[0]
    mixing = rotation / np.arange(1, WIDTH + 1)[:, None] ** 0.5
    np.savez(path, X=hidden @ mixing.astype(np.float32) * 8, y=y, site=site)


def logistic_regression(path):
    from sklearn.linear_model import LogisticRegression

    with np.load(path) as data:
        LogisticRegression().fit(data["X"], data["y"])


def race(rows, work):
    data = work / "embeddings.npz"
    run("writing", "benchmarks.large_fit", "write", data, str(rows))
    peer = run("LogisticRegression", "benchmarks.large_fit", "peer", data)
    ours = run("comnivore fit", "comnivore", "fit", data, "--env", "site", "--out", work / "model")
    size = data.stat().st_size / 2**20
    return [
        {"rows": f"{rows:,}", **row}
        | {"time ratio": row["seconds"] / peer["seconds"], "memory / data": row["peak MB"] / size}
        for row in (peer, ours)
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[30_000, 300_000])
    with tempfile.TemporaryDirectory() as work:
        sizes = parser.parse_args().rows
        print_table([row for rows in sizes for row in race(rows, Path(work))], digits=2)


if __name__ == "__main__":
    # Each step is a process of its own, so that its peak memory is its own.
    match sys.argv[1:]:
        case ["write", path, rows]:
            write_embeddings(path, int(rows))
        case ["peer", path]:
            logistic_regression(path)
        case _:
            main()
