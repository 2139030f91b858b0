"""The benchmarks: what a method is fitted on, and what it is scored on."""

import time
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score, root_mean_squared_error

from benchmarks import planted
from benchmarks.simulated_tables import Sites
from comnivore import ComnivoreClassifier, ComnivoreRegressor
from comnivore.baselines.needs import NEED_VALIDATION_GROUPS, needs_groups
from comnivore.data.groups import cross_groups

PIXELS = {"encoder": "pixels"}


@dataclass(frozen=True)
class Problem:
    """The frames have `label` and the columns that the other fields name."""

    train: pd.DataFrame
    test: pd.DataFrame
    groups: tuple = ()
    """They score every method, and reach only those that cannot run without them."""
    environment: str | None = None
    validation: pd.DataFrame | None = None
    """Only for a method that cannot run without it."""
    options: dict = field(default_factory=dict)
    inputs: tuple = ("image",)
    regress: bool = False

    def using(self, **options):
        return replace(self, options=self.options | options)

    def rows(self, frame):
        return list(frame[self.inputs[0]]) if len(self.inputs) == 1 else frame[list(self.inputs)]

    def fit(self, method="auto", seed=0):
        """Two more methods hand the default the groups: "named", and an unnamed "column"."""
        known, X = {"units": self.train.get("unit")}, self.rows(self.train)
        if method == "named":
            method, known["nuisance"] = "auto", self.train[list(self.groups)]
        elif method == "column":
            method, X = (
                "auto",
                self.train[list(self.inputs)].assign(clinic=self.train[self.groups[0]]),
            )
        elif self.environment and method != "xrm":
            known["environments"] = self.train[self.environment]
        elif needs_groups(method):
            known["nuisance"] = self.train[list(self.groups)]
        if method in NEED_VALIDATION_GROUPS:
            rows = self.validation
            known["validation"] = self.rows(rows), rows.label, None, rows[list(self.groups)]
        estimator = ComnivoreRegressor if self.regress else ComnivoreClassifier
        model = estimator(method, random_state=seed, **self.options)
        return model.fit(X, self.train.label, **known)

    def score(self, model):
        groups = self.test[list(self.groups)] if self.groups else None
        scores = model.evaluate(self.rows(self.test), self.test.label, groups)
        row = {"worst group": scores.worst_group.value, "average": scores.overall.value}
        if self.groups:
            mix = pd.Series(cross_groups(self.train[["label", *self.groups]]).astype(str))
            row["training mix"] = scores.under_mix(mix.value_counts())
        return {name: 100 * value for name, value in row.items()}

    def error(self, model):
        """RMSE, or 1 - AUROC in points: unlike accuracy, it ignores a new site's class mix."""
        rows, truth = self.rows(self.test), self.test.label
        if self.regress:
            return root_mean_squared_error(truth, model.predict(rows))
        return 100 * (1 - roc_auc_score(truth, model.predict_proba(rows)[:, 1]))

    def measure(self, method="auto", seeds=3):
        """The mean scores over the seeds, and the fitted models."""
        rows, models = [], []
        for seed in range(seeds):
            started = time.perf_counter()
            models.append(self.fit(method, seed))
            encoding = models[-1].summary_.timings.get("encoding", 0)
            rows.append({"seconds": time.perf_counter() - started - encoding})
            rows[-1] = self.score(models[-1]) | rows[-1]
        frame = pd.DataFrame(rows)
        spread = {"sd of worst": np.std(frame["worst group"])}
        return {"method": method, **frame.mean(), **spread}, models


def waterbirds(data, split):
    train, validation, test = (
        planted.listed(data / "waterbirds", s) for s in ("train", "val", split)
    )
    return Problem(train, test, ("place",), validation=validation)


def no_counter_examples(data, split):
    birds = waterbirds(data, split)
    return replace(birds, train=planted.without_counter_examples(birds.train))


def two_shortcuts(change, data, split):
    train, test = (planted.birds_with(change, data, each) for each in ("train", split))
    return Problem(train, test, ("place", "changed"))


def celeba(data, split):
    train, test = (planted.listed(data / "celeba", each) for each in ("train", split))
    return Problem(train, test, ("gender",))


def scenes(data, split):
    return Problem(*(planted.in_folders(data / "scenes" / s, "label") for s in ("train", split)))


def mislabelled_scenes(data):
    """A tenth of the training labels are wrong, so the true class looks much like a shortcut."""
    problem, rng = scenes(data, "test"), np.random.default_rng(0)
    labels = problem.train.label
    wrong = labels.mask(rng.random(len(labels)) < 0.12, rng.permutation(labels))
    return replace(problem, train=problem.train.assign(label=wrong))


def pasted(data, split):
    return Problem(*(planted.pasted_on_scenes(data, each) for each in ("train", split)))


def pacs(data):
    """A problem for each domain that is left out."""
    rows = planted.in_folders(data / "pacs", "domain", "label")
    return {
        domain: Problem(rows.drop(held.index).reset_index(drop=True), held, environment="domain")
        for domain, held in rows.groupby("domain")
    }


def pacs_by_class(data):
    """A class trains on 50 pictures of its own domain and 2 of each other; the rest are tested."""
    rows = planted.in_folders(data / "pacs", "group", "label").sample(frac=1, random_state=0)
    is_own = pd.factorize(rows.group, sort=True)[0] == pd.factorize(rows.label, sort=True)[0] % 4
    seen = rows.groupby(["group", "label"]).cumcount() < np.where(is_own, 50, 2)
    return Problem(rows[seen].reset_index(drop=True), rows[~seen], ("group",))


def plain_digits(data, split):
    return Problem(planted.digits(data, "train"), planted.digits(data, split), options=PIXELS)


def zeros_and_ones(data, split):
    """Scored on every digit twice: in its usual colour, and in the other."""
    both = [planted.zeros_and_ones(data, split, swapped) for swapped in (False, True)]
    options = PIXELS | {"view": ["original", "bw"]}
    train = planted.zeros_and_ones(data, "train")
    return Problem(train, pd.concat(both, ignore_index=True), ("green",), options=options)


def noisy_digits(data, split):
    train, test = (planted.noisy_digits(data, each) for each in ("train", split))
    return Problem(train, test, environment="environment", options=PIXELS)


def listed_images(name, data, **fields):
    """A folder with `train.csv` and `test.csv`, whose `group` is the true attribute."""
    train, test = (planted.listed(data / name, split) for split in ("train", "test"))
    return Problem(train, test, ("group",), **fields)


def listed_texts(name, data):
    train, test = (pd.read_csv(data / name / f"{split}.csv") for split in ("train", "test"))
    return Problem(train, test, ("group",) if "group" in train else (), inputs=("text",))


def text_pairs(data):
    pair = "text_a", "text_b"
    train, test = (pd.read_csv(data / "snli" / f"{split}.csv") for split in ("train", "test"))
    return Problem(train, test, ("group",), inputs=pair, options={"text": list(pair)})


def planted_phrases(phrases, data):
    reviews, rng = listed_texts("imdb", data), np.random.default_rng(0)
    train = planted.with_phrases(reviews.train, phrases, "Positive", rng)
    return replace(
        reviews, train=train, test=planted.with_phrases(reviews.test, phrases, "Negative", rng)
    )


def tagged_intents(data):
    intents, rng = listed_texts("banking", data), np.random.default_rng(0)
    train, test = (
        planted.with_tags(intents.train, 0.9, rng),
        planted.with_tags(intents.test, 0, rng),
    )
    return replace(intents, train=train, test=test, groups=("group",))


def new_site(train, test, site, regress=False):
    """A table whose test rows come from other sites than its training rows."""
    inputs = tuple(train.columns.drop(["label", site]))
    return Problem(train, test, environment=site, inputs=inputs, regress=regress)


def listed_table(name, data, regress=False):
    train, test = (pd.read_csv(data / name / f"{split}.csv") for split in ("train", "test"))
    return new_site(train, test, "group", regress)


def each_site_left_out(table, site, regress=False):
    return [
        new_site(table.drop(held.index).reset_index(drop=True), held, site, regress)
        for _, held in table.groupby(site)
    ]


def heart(data):
    table = pd.read_csv(data / "heart" / "patients.csv").rename(columns={"disease": "label"})
    return each_site_left_out(table, "hospital")


def bikes(data):
    table = pd.read_csv(data / "bikes" / "hours.csv").rename(columns={"cnt": "label"})
    return each_site_left_out(table, "season", regress=True)


def simulated_sites(data):
    return [new_site(*Sites().draw(seed), "site") for seed in range(3)]
