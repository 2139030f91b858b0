"""The report's size, and what writing it adds to a fit.

python -m benchmarks.report [DATA]

With DATA, Waterbirds is measured too. Its fit is a first fit only if the cache is empty.
"""

import argparse
import time
from pathlib import Path

from benchmarks.output import print_table
from benchmarks.planted import listed
from benchmarks.simulated_tables import Sites
from comnivore import ComnivoreClassifier


def measure(name, X, y, **known):
    started = time.process_time()
    summary = ComnivoreClassifier().fit(X, y, **known).summary_
    fitted = time.process_time()
    page = summary.to_html()
    summary.shareable().to_html()  # A fit writes both pages.
    fit, writing = fitted - started, time.process_time() - fitted
    return {
        "data": name,
        "page MB": len(page.encode()) / 1e6,
        "fit, CPU seconds": fit,
        "page, CPU seconds": writing,
        "adds %": 100 * writing / fit,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path)
    data = parser.parse_args().data
    table = Sites(causes=10, stable=10, unstable=20, noise=460).draw(seed=1000)[0]
    X = table.drop(columns=["label", "site"])
    results = [measure("3,000 rows of 500 columns", X, table.label, environments=table.site)]
    if data:
        birds = listed(data / "waterbirds", "train")
        results.append(measure("Waterbirds", list(birds.image), birds.label))
    print_table(results, "The report", digits=2)


if __name__ == "__main__":
    main()
