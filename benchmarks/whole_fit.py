"""A default fit on Waterbirds from an empty cache, and again, beside plain loops.

python -m benchmarks.whole_fit DATA_FOLDER [--plain-images 96]

The plain loops are slow, so they run on a sample and their time is scaled up.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.output import print_table
from benchmarks.plain_encoding import BATCH, encode
from benchmarks.planted import listed
from comnivore import ComnivoreClassifier


def timed(function, *arguments):
    started = time.perf_counter()
    return function(*arguments), time.perf_counter() - started


def start_empty(work, others):
    """A new cache. A fit on a few other images converts the models and embeds the vocabulary."""
    os.environ["COMNIVORE_CACHE"] = str(work / "cache")
    _, seconds = timed(ComnivoreClassifier().fit, list(others.image), others.label)
    print(f"Once on each machine, with a fit on {len(others)} images: {seconds:.0f} s")


def fit_twice(birds, work):
    rows = []
    for run in ("first fit", "second fit"):
        model, seconds = timed(ComnivoreClassifier().fit, list(birds.image), birds.label)
        _, saving = timed(model.save, work / "model")
        stages = {**model.summary_.timings, "report and saving": saving}
        rows.append({"run": run, **stages, "all": seconds + saving})
    return rows, model


def plain_loops(birds, model, count):
    """The seconds for each encoder that the default uses, and for a logistic regression."""
    rows = []
    for name in model.summary_.candidate_sets.encoder.unique():
        if "/" in name:
            encode(name, [birds.image[0]])  # The first load is slower than the next.
            _, short = timed(encode, name, list(birds.image[:BATCH]))
            _, long = timed(encode, name, list(birds.image[: BATCH + count]))
            rows.append({"step": name, "seconds": (long - short) / count * len(birds)})
    features = np.hstack(list(model.summary_.featurizer.transform(list(birds.image)).values()))
    _, seconds = timed(LogisticRegression().fit, features, birds.label)
    rows.append({"step": "logistic regression", "seconds": seconds})
    return [*rows, {"step": "all", "seconds": sum(row["seconds"] for row in rows)}]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--plain-images", type=int, default=96)
    arguments = parser.parse_args()
    folder = arguments.data / "waterbirds"
    birds = listed(folder, "train")
    with tempfile.TemporaryDirectory() as work:
        start_empty(Path(work), listed(folder, "val").groupby("label").head(10))
        rows, model = fit_twice(birds, Path(work))
        print_table(rows, "The default, in seconds")
        print_table(plain_loops(birds, model, arguments.plain_images), "Plain loops")


if __name__ == "__main__":
    main()
