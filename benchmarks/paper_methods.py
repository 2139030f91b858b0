"""The paper's two methods on tables whose effects reverse at a new site.

python -m benchmarks.paper_methods
"""

import numpy as np

from benchmarks.output import print_table
from benchmarks.simulated_tables import Sites
from benchmarks.tables import ours, peer, score

SEEDS = range(100, 103)
METHODS = ("comnivore-g", "comnivore-v")
TABLES = {
    "two classes, three sites": Sites(stable=0),
    "two classes, one site": Sites(stable=0, slopes=(1.2, 1.2001), shift=0.0),
    "regression, three sites": Sites(stable=0, classes=0),
}


def scores(sites, seed, one_site):
    """At the new site: ERM on all columns, ERM on the causes, then each method."""
    train, test = sites.draw(seed)
    classify = sites.classes > 0
    causes = train.filter(regex="^cause|^label")
    environments = None if one_site else train["site"]
    models = [peer("linear", train, classify), peer("linear", causes, classify)]
    models += [ours(train, classify, method, environments) for method in METHODS]
    return [score(model, test, classify) for model in models]


def main():
    rows = []
    for name, sites in TABLES.items():
        everything, causes, *found = np.mean(
            [scores(sites, seed, "one site" in name) for seed in SEEDS], axis=0
        )
        row = {"table": name, "ERM, all columns": everything, "ERM, causes": causes}
        for method, value in zip(METHODS, found, strict=True):
            closed = (value - everything) / (causes - everything)
            row[method] = f"{value:.2f} ({closed:.0%} of the gap)"
        rows.append(row)
    print_table(rows, "At the new site: accuracy in percent, or RMSE", digits=2)


if __name__ == "__main__":
    main()
