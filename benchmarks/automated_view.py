"""The paper's Table 3 on a sample of Waterbirds: a manual candidate set against automated ones.

    python -m benchmarks.automated_view DATA_FOLDER [--train N] [--test N] [--view NAME]...

Patch by patch, an image takes ten passes of SigLIP, which is why it runs on a sample.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.output import print_table
from benchmarks.planted import listed
from comnivore.data.arguments import as_inputs, as_training_set
from comnivore.estimators.methods import fit_method
from comnivore.kinds.image.words.automated_view import fit_word_view
from comnivore.settings import Settings
from comnivore.words.embedding import WORD_ENCODER

VIEWS = ("original", "subject", "cover-words", "cover-words-fast")
GROUPS = ["label", "place"]
SEEDS = range(3)


def run(train, test, mix, view, method):
    """Accuracy under the training mix and on the worst group: the means over seeds."""
    training = as_training_set(list(train.image), train.label)
    scores = []
    for seed in SEEDS:
        settings = Settings(method=method, encoders=(WORD_ENCODER,), views=(view,), seed=seed)
        model, _ = fit_method(training, settings)
        predicted = np.array(training.classes)[model.predict(as_inputs(list(test.image))).argmax(1)]
        groups = test.assign(right=predicted == test.label).groupby(GROUPS).right.mean()
        scores.append(((groups * mix).sum(), groups.min()))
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
    training = as_training_set(list(train.image), train.label)
    rows = []
    for name in arguments.view or VIEWS:
        view, notes = fit_word_view(name, training)
        for note in notes:
            print(note, flush=True)
        for method in ("comnivore-v", "erm"):
            usual, worst = run(train, test, mix, view, method)
            row = {"view": name, "method": method}
            rows.append(row | {"training mix": usual, "worst group": worst})
    print_table(rows, f"{len(train)} training and {len(test)} test images")


if __name__ == "__main__":
    main()
