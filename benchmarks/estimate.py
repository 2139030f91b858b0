"""How often the printed interval covers chance, where the labels are pure noise.

python -m benchmarks.estimate [--fits 300]
"""

import argparse

import numpy as np
import pandas as pd

from benchmarks.output import print_table
from comnivore import ComnivoreClassifier


def table(rng, rows):
    return pd.DataFrame(rng.normal(size=(rows, 8))).add_prefix("c"), rng.integers(2, size=rows)


def embeddings(rng, rows):
    return rng.normal(size=(rows, 128)), rng.integers(2, size=rows)


def patients(rng, rows):
    """Four visits a patient, with one label and a few measurements that are the patient's own."""
    X, y = table(rng, rows // 4)
    visits = X.loc[X.index.repeat(4)].reset_index(names="patient_id")
    return visits.assign(pulse=rng.normal(size=len(visits))), y.repeat(4)


def near_copies(rng, rows):
    X, y = embeddings(rng, rows // 4)
    return rng.normal(X.repeat(4, axis=0), 0.1), y.repeat(4)


KINDS = (table, embeddings, patients, near_copies)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--fits", type=int, default=300)
    rows = []
    for seed in range(parser.parse_args().fits):
        rng, kind = np.random.default_rng(seed), KINDS[seed % len(KINDS)]
        X, y = kind(rng, rng.choice([200, 400, 800]))
        summary = ComnivoreClassifier(random_state=seed).fit(X, y).summary_
        overall, guessing = summary.ours.overall, summary.lines()[0].startswith("No better")
        covers = overall.low <= 0.5 <= overall.high
        figures = {"estimate": overall.value, "covers chance": covers, "says so": guessing}
        rows.append({"data": kind.__name__} | {name: 100 * each for name, each in figures.items()})
    frame = pd.concat([pd.DataFrame(rows), pd.DataFrame(rows).assign(data="all")])
    print_table(frame.groupby("data", sort=False).mean().reset_index().to_dict("records"))


if __name__ == "__main__":
    main()
