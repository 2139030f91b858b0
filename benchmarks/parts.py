"""Rows of several parts: a review beside a number, and a pair of texts.

python -m benchmarks.parts DATA_FOLDER [--seeds 3]
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegressionCV

from benchmarks.output import print_table
from comnivore import ComnivoreClassifier
from comnivore.encoders.text import MINILM
from comnivore.kinds.text.sentences import SentenceEncoder

# The classes' means lie this many standard deviations apart: right on 84% by itself.
SEPARATION = 2.0


def accuracy(train, test, seeds, **inputs):
    scores = [
        ComnivoreClassifier(random_state=seed, **inputs)
        .fit(train.drop(columns="label"), train.label)
        .score(test, test.label)
        for seed in range(seeds)
    ]
    return 100 * np.mean(scores)


def text_and_number(folder, seeds):
    rng = np.random.default_rng(0)
    train, test = (pd.read_csv(folder / f"{split}.csv") for split in ("train", "test"))
    train, test = (
        rows.assign(number=rng.normal(SEPARATION * (rows.label == "Positive")))
        for rows in (train, test)
    )
    yield "the text", accuracy(train, test, seeds)
    yield "the number", accuracy(train.drop(columns="text"), test, seeds)
    yield "both", accuracy(train, test, seeds, feature="number")


def pair(folder, seeds):
    train, test = (pd.read_csv(folder / f"{split}.csv") for split in ("train", "test"))
    test = test[test.group == "original"]
    joined = [rows.assign(text=rows.text_a + " " + rows.text_b) for rows in (train, test)]
    yield "joined into one text", accuracy(*joined, seeds)
    yield "two texts", accuracy(train, test, seeds, text=["text_a", "text_b"])

    def compared(rows):
        u, v = (SentenceEncoder.find(MINILM).encode(list(rows[c])) for c in ("text_a", "text_b"))
        return np.hstack([u, v, abs(u - v), u * v])

    how = {"l1_ratios": [0], "scoring": "accuracy", "max_iter": 500, "use_legacy_attributes": False}
    peer = LogisticRegressionCV(Cs=np.logspace(-1, 2, 4), **how).fit(compared(train), train.label)
    yield (
        "logistic regression on MiniLM's compared vectors",
        100 * peer.score(compared(test), test.label),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    for name, run in (("imdb", text_and_number), ("snli", pair)):
        rows = run(arguments.data / name, arguments.seeds)
        print_table(pd.DataFrame(rows, columns=["inputs", "accuracy"]), name)


if __name__ == "__main__":
    main()
