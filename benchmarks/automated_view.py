"""The paper's Table 3 on a sample of Waterbirds: a manual candidate set against automated ones.

    python -m benchmarks.automated_view DATA_FOLDER [--train N] [--test N] [--view NAME]...

Patch by patch, an image takes ten passes of SigLIP, which is why it runs on a sample.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.output import print_table
from benchmarks.planted import listed
from comnivore import ComnivoreClassifier
from comnivore.encoders.image import SIGLIP

VIEWS = ("original", "subject", "cover-words", "cover-words-fast")
GROUPS = ["label", "place"]
SEEDS = range(3)


def run(train, test, mix, view, method):
    """Accuracy under the training mix and on the worst group: the means over seeds."""
    scores = []
    for seed in SEEDS:
        model = ComnivoreClassifier(method, encoder=SIGLIP, view=view, random_state=seed)
        predicted = model.fit(list(train.image), train.label).predict(list(test.image))
        groups = test.assign(right=predicted == test.label).groupby(GROUPS).right.mean()
        scores.append(((groups * mix).sum(), groups.min()))
    print(*model.summary_.findings.notes, sep="\n", flush=True)
    return 100 * np.mean(scores, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--train", type=int, default=200, help="training images")
    parser.add_argument("--test", type=int, default=40, help="test images of each group")
    parser.add_argument("--view", action="append", help=f"instead of {VIEWS}")
    arguments = parser.parse_args()
    train, test = (listed(arguments.data / "waterbirds", split) for split in ("train", "test"))
    mix = train.value_counts(GROUPS, normalize=True)
    train = train.sample(arguments.train, random_state=0)
    test = test.groupby(GROUPS).sample(arguments.test, random_state=0)
    rows = []
    for name in arguments.view or VIEWS:
        for method in ("comnivore-v", "erm"):
            usual, worst = run(train, test, mix, name, method)
            row = {"view": name, "method": method}
            rows.append(row | {"training mix": usual, "worst group": worst})
    print_table(rows, f"{len(train)} training and {len(test)} test images")


if __name__ == "__main__":
    main()
