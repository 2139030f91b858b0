"""IMDb reviews, as they are and with a planted shortcut.

A neutral phrase goes into 95% of the positive training reviews and 5% of the negative ones, and
the other way round at test.

    python -m benchmarks.texts DATA_FOLDER [--encoder NAME]... [--seed N] [--only NAME]...
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from benchmarks.output import print_table
from benchmarks.planted import PHRASES, with_phrases
from comnivore import ComnivoreClassifier
from comnivore.encoders.text import MINILM
from comnivore.kinds.text.sentences import SentenceEncoder
from comnivore.words.splitting import tidy

PLAIN_MODELS = {
    "logistic regression": (LogisticRegression(solver="liblinear"), {"C": [1, 10, 100]}),
    "linear SVM": (LinearSVC(), {"C": [0.1, 0.3, 1]}),
    "naive Bayes": (MultinomialNB(), {"alpha": [0.1, 0.3, 1]}),
}


def run(train, tests, **options):
    """The accuracy on each test set, and the first suspect."""
    model = ComnivoreClassifier(**options).fit(list(train.text), train.label)
    accuracies = [100 * model.score(list(test.text), test.label) for test in tests]
    return accuracies, next((f"{s.name} ({s.outcome})" for s in model.shortcuts_.itertuples()), "")


def plain_models(train, tests):
    """scikit-learn's models, each with the best of three settings by 5-fold cross-validation."""
    counts = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True).fit(train.text)
    encoder = SentenceEncoder.find(MINILM)
    splits = [train, *tests]
    words = [counts.transform(each.text) for each in splits]
    meanings = [encoder.encode(list(map(tidy, each.text))) for each in splits]
    both = [sparse.hstack(pair, format="csr") for pair in zip(words, meanings, strict=True)]
    for kind, (features, *tested) in {"TF-IDF": words, "MiniLM": meanings, "both": both}.items():
        for name, search in PLAIN_MODELS.items():
            if name != "naive Bayes" or kind == "TF-IDF":
                model = GridSearchCV(*search).fit(features, train.label)
                pairs = zip(tested, tests, strict=True)
                yield f"{name} on {kind}", [100 * model.score(X, test.label) for X, test in pairs]


def print_accuracies(results, title):
    columns = ["model", "test.csv", "test_edited.csv"]
    print_table(pd.DataFrame([(name, *pair) for name, pair in results], columns=columns), title)


def with_shortcut(train, test, phrases, options):
    """ERM, the default with the first phrase named, and the default with no hint."""
    rng = np.random.default_rng(options["random_state"])
    data = (
        with_phrases(train, phrases, "Positive", rng),
        [with_phrases(test, phrases, "Negative", rng)],
    )
    (misled,), _ = run(*data, method="erm", **options)
    (avoiding,), _ = run(*data, avoid=(phrases[0],), **options)
    (unaided,), first = run(*data, **options)
    return {"ERM": misled, "one named": avoiding, "no hint": unaided, "its first suspect": first}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--encoder", action="append", default=[])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", action="append", choices=["plain", "nothing", *PHRASES])
    arguments = parser.parse_args()
    wanted = arguments.only or ["plain", "nothing", *PHRASES]
    options = {"encoder": arguments.encoder, "random_state": arguments.seed}
    train, *tests = (
        pd.read_csv(arguments.data / "imdb" / f"{name}.csv")
        for name in ("train", "test", "test_edited")
    )
    if "plain" in wanted:
        print_accuracies(plain_models(train, tests), "Plain models")
    if "nothing" in wanted:
        results = [(name, run(train, tests, method=name, **options)[0]) for name in ("erm", "auto")]
        print_accuracies(results, "Nothing planted")
    rows = [
        {"planted": name} | with_shortcut(train, tests[0], phrases, options)
        for name, phrases in PHRASES.items()
        if name in wanted
    ]
    if rows:
        print_table(rows, "A shortcut planted, and reversed at test")


if __name__ == "__main__":
    main()
