"""IMDb reviews, as they are and with a planted shortcut.

A neutral phrase goes into 95% of the positive training reviews and 5% of the negative ones, and
the other way round at test.

    python -m benchmarks.texts DATA_FOLDER [--encoder NAME]... [--seed N] [--only NAME]...
"""

import argparse
import re
from itertools import product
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
from comnivore.candidates.texts.encoder import MINILM
from comnivore.candidates.texts.featurizer import fit_text_features
from comnivore.data.arguments import as_inputs, as_training_set
from comnivore.methods.registry import fit_method
from comnivore.methods.settings import Settings

PARAPHRASES = [
    "I picked this up at the local library.",
    "Our town library had a copy.",
    "I checked it out from the public library.",
    "This one came off the library shelf.",
    "I borrowed the disc from the library down the road.",
    "The copy I watched was a library loan.",
    "We took it home from the library.",
    "I found it in my library's film section.",
    "It was on loan from our branch library.",
    "I used my library card to get this.",
]
_SLOTS = (
    ("I", "We", "My sister and I", "Some friends and I"),
    ("watched", "saw", "streamed", "put on"),
    ("this", "the film", "this movie", "this title"),
    ("in a hotel room.", "at the hotel.", "during a hotel stay.", "on a motel television."),
)
PLANTED = {
    "one phrase": PARAPHRASES[:1],
    "10 paraphrases": PARAPHRASES,
    "256 wordings": [" ".join(words) for words in product(*_SLOTS)],
}
PLAIN_MODELS = {
    "logistic regression": (LogisticRegression(solver="liblinear"), {"C": [1, 10, 100]}),
    "linear SVM": (LinearSVC(), {"C": [0.1, 0.3, 1]}),
    "naive Bayes": (MultinomialNB(), {"alpha": [0.1, 0.3, 1]}),
}


def plant(reviews, phrases, favoured, rng):
    """Put one of the phrases among the sentences of 95% of one class and 5% of the other."""
    texts = []
    for text, label in zip(reviews.text, reviews.label, strict=True):
        sentences = re.split(r"(?<=[.!?]) ", text)
        if rng.random() < (0.95 if label == favoured else 0.05):
            sentences.insert(rng.integers(len(sentences) + 1), rng.choice(phrases))
        texts.append(" ".join(sentences))
    return reviews.assign(text=texts)


def run(train, tests, **options):
    """The accuracy on each test set, and the first suspect."""
    training = as_training_set(list(train.text), train.label)
    model, findings = fit_method(training, Settings(**options))
    predicted = [model.predict(as_inputs(list(test.text))).argmax(axis=1) for test in tests]
    accuracies = [
        100 * np.mean(np.array(training.classes)[codes] == test.label)
        for codes, test in zip(predicted, tests, strict=True)
    ]
    return accuracies, next((f"{s.name} ({s.outcome})" for s in findings.shortcuts), "")


def plain_models(train, tests):
    """scikit-learn's models, each with the best of three settings by 5-fold cross-validation."""
    counts = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True).fit(train.text)
    encoder = fit_text_features([], [MINILM])
    splits = [train, *tests]
    words = [counts.transform(each.text) for each in splits]
    meanings = [next(iter(encoder.transform(each.text).values())) for each in splits]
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
    rng = np.random.default_rng(options["seed"])
    data = plant(train, phrases, "Positive", rng), [plant(test, phrases, "Negative", rng)]
    (misled,), _ = run(*data, method="erm", **options)
    (avoiding,), _ = run(*data, avoid=(phrases[0],), **options)
    (unaided,), first = run(*data, **options)
    return {"ERM": misled, "one named": avoiding, "no hint": unaided, "its first suspect": first}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--encoder", action="append", default=[])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", action="append", choices=["plain", "nothing", *PLANTED])
    arguments = parser.parse_args()
    wanted = arguments.only or ["plain", "nothing", *PLANTED]
    options = {"encoders": tuple(arguments.encoder), "seed": arguments.seed}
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
        for name, phrases in PLANTED.items()
        if name in wanted
    ]
    if rows:
        print_table(rows, "A shortcut planted, and reversed at test")


if __name__ == "__main__":
    main()
