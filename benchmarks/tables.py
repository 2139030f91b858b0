"""Tables: a new site, real tables with a site left out, and tables with no shift.

python -m benchmarks.tables DATA_FOLDER [--only PART]...
"""

import argparse
import time
from pathlib import Path
from unittest.mock import patch

import lightgbm
import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegressionCV, RidgeCV
from sklearn.model_selection import GridSearchCV, RepeatedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.output import print_table
from benchmarks.simulated_tables import Sites
from benchmarks.table_shapes import SHAPES
from comnivore import CausalSelector, ComnivoreClassifier, ComnivoreRegressor
from comnivore.estimators import selector
from comnivore.kinds.table.selection import select_columns

SEEDS = range(10)
HARD = {
    "weak instability (slopes 1.2, 1, 0.8)": Sites(slopes=(1.2, 1.0, 0.8)),
    "twelve faint unstable effects": Sites(slopes=(0.4, 0.25, 0.1), unstable=12),
    "offsets move, slopes hold": Sites(slopes=(1, 1, 1), offset=0.7),
    "categorical unstable effects": Sites(categorical=True),
    "unstable effects share their noise": Sites(shared_noise=1.5, unstable=4),
    "curved causes that shift far": Sites(curved=True, shift=1.0),
    "a fifth of cells missing": Sites(gaps=0.2),
    "two sites of 200 rows": Sites(slopes=(1.5, 0.8), rows=200),
    "thirty sites of 100 rows": Sites(slopes=tuple(np.linspace(0.5, 1.5, 30)), rows=100),
    "five classes": Sites(classes=5),
    "regression": Sites(classes=0),
    "causes that stretch": Sites(stretch=0.5),
}
WOBBLE = {"every slope wobbles by a tenth": Sites(wobble=0.1)}
SIZES = {
    "3,000 rows, 11 columns": Sites(),
    "90,000 rows, 31 columns": Sites(rows=30_000, noise=24),
    "3,000 rows, 500 columns": Sites(unstable=20, noise=475),
}


def ours(train, classify, method="auto", environments=None):
    estimator = (ComnivoreClassifier if classify else ComnivoreRegressor)(method)
    features = train.drop(columns=["label", "site"], errors="ignore")
    return estimator.fit(features, train["label"], environments=environments)


def peer(kind, train, classify):
    if kind == "LightGBM":
        model = (lightgbm.LGBMClassifier if classify else lightgbm.LGBMRegressor)(
            verbose=-1, n_jobs=1
        )
    else:
        linear = RidgeCV(np.logspace(-2, 3, 6))
        if classify:
            linear = LogisticRegressionCV(
                Cs=np.logspace(-3, 2, 6),
                l1_ratios=[0],
                scoring="neg_log_loss",
                max_iter=500,
                use_legacy_attributes=False,
            )
        model = make_pipeline(SimpleImputer(add_indicator=True), StandardScaler(), linear)
    return model.fit(train.drop(columns=["label", "site"], errors="ignore"), train["label"])


def score(model, test, classify):
    """Accuracy in percent, or RMSE."""
    predicted, truth = model.predict(test[model.feature_names_in_]), test["label"].to_numpy()
    if classify:
        return 100 * float(np.mean(predicted == truth))
    return float(np.sqrt(np.mean((predicted - truth) ** 2)))


def dropped(model):
    shortcuts = model.shortcuts_
    return ", ".join(shortcuts.loc[shortcuts["outcome"] == "treated", "name"]) or "none"


def new_site(name, sites):
    classify, scores = sites.classes > 0, []
    for seed in SEEDS:
        train, test = sites.draw(seed)
        stable = train.drop(columns=train.filter(regex="^(unstable|noise)").columns)
        models = [
            ours(train, classify, "erm"),
            ours(train, classify, environments=train["site"]),
            ours(stable, classify, "erm"),
        ]
        scores.append([score(model, test, classify) for model in models])
    everything, default, best = np.mean(scores, axis=0)
    return {
        "table": name,
        "ERM, all columns": everything,
        "default": default,
        "ERM, stable columns": best,
        "gap closed (%)": 100 * (default - everything) / (best - everything),
    }


def leave_one_out(table, classify):
    rows = []
    for site, test in table.groupby("site"):
        train = table[table["site"] != site]
        default = ours(train, classify, environments=train["site"])
        rows.append(
            {
                "left out": str(site),
                "LightGBM": score(peer("LightGBM", train, classify), test, classify),
                "ERM": score(ours(train, classify, "erm"), test, classify),
                "default": score(default, test, classify),
                "dropped": dropped(default),
            }
        )
    means = pd.DataFrame(rows).mean(numeric_only=True).to_dict()
    return [*rows, {"left out": "mean", **means, "dropped": ""}]


def no_shift(name, table, classify):
    """Five folds. The environments are drawn at random, so no column moves."""
    table = table.drop(columns="site", errors="ignore")
    scores = []
    # In a small table one row is worth half a point, so its folds are cut three times.
    folds = RepeatedKFold(n_splits=5, n_repeats=3 if len(table) < 1000 else 1, random_state=0)
    for inside, outside in folds.split(table):
        train, test = table.iloc[inside], table.iloc[outside]
        sites = np.random.default_rng(len(scores)).integers(3, size=len(train))
        models = {
            "LightGBM": peer("LightGBM", train, classify),
            "linear": peer("linear", train, classify),
            "default": ours(train, classify),
            "default, random environments": ours(train, classify, environments=sites),
        }
        scores.append({key: score(model, test, classify) for key, model in models.items()})
    return {"table": name, "score": "accuracy" if classify else "RMSE"} | dict(
        pd.DataFrame(scores).mean()
    )


def choices(name, sites):
    """How often the rule is right, on seeds that were not used to develop it."""
    gone, all_columns = [], []
    for seed in SEEDS:
        train, _ = sites.draw(1000 + seed)
        X = train.drop(columns=["label", "site"])
        chooser = CausalSelector(task="classify" if sites.classes else "regress")
        gone += [*X.columns[~chooser.fit(X, train["label"], train["site"]).get_support()]]
        all_columns += [*X.columns]

    def count(*parts):
        return [sum(c.startswith(parts) for c in columns) for columns in (gone, all_columns)]

    return name, *count("unstable"), *count("cause", "stable")


def print_choices():
    rows = pd.DataFrame([choices(*case) for case in (HARD | SHAPES | WOBBLE).items()]).set_index(0)
    perfect = (rows[1] == rows[2]) & (rows[3] == 0)
    shown = rows[~perfect].copy()
    shown.loc[f"the other {perfect.sum()} shapes"] = rows[perfect].sum()
    shown.loc[f"all {len(rows)}"] = rows.sum()
    header = ["shape", "unstable columns dropped", "causes and stable effects dropped"]
    cells = [(name, f"{a} of {b}", f"{c} of {d}") for name, a, b, c, d in shown.itertuples()]
    print_table(pd.DataFrame(cells, columns=header), "Other shapes: CausalSelector")
    with patch.object(selector, "select_columns", lambda *given, strict: select_columns(*given)):
        _, *counts = zip(
            *(choices(*case) for case in (HARD | SHAPES | WOBBLE).items()), strict=True
        )
    print(
        "The default drops {} of {} unstable columns, and {} of {} others.".format(
            *map(sum, counts)
        )
    )


def speed(name, sites):
    """CPU seconds, beside the least that a user would do to choose among the same end models."""
    train, test = sites.draw(0)
    X, y = train.drop(columns=["label", "site"]), train["label"]
    trees = lightgbm.LGBMClassifier(verbose=-1, n_jobs=1)
    search = GridSearchCV(trees, {"n_estimators": [30, 100]}, scoring="neg_log_loss")
    runs = {
        "default": lambda: ours(train, True, environments=train["site"]),
        "ERM": lambda: ours(train, True, "erm"),
        "LightGBM once": lambda: peer("LightGBM", train, True),
        "both by 5-fold search": lambda: (search.fit(X, y), peer("linear", train, True)),
    }
    row, models = {"table": name}, {}
    for key, run in runs.items():
        started = time.process_time()
        models[key] = run()
        row[key] = time.process_time() - started
    return row | {"default's accuracy at the new site": score(models["default"], test, True)}


def real_tables(folder):
    """Each table, and whether its label is a class."""
    heart = pd.read_csv(folder / "heart" / "patients.csv")
    bikes = pd.read_csv(folder / "bikes" / "hours.csv", parse_dates=["dteday"])
    bikes["dteday"] = (bikes["dteday"] - bikes["dteday"].min()).dt.days  # LightGBM reads no dates
    return {
        "heart": (heart.rename(columns={"disease": "label", "hospital": "site"}), True),
        "bikes": (bikes.rename(columns={"cnt": "label", "season": "site"}), False),
    }


def bundled_tables():
    tables = {}
    for name in ("breast_cancer", "wine", "digits", "diabetes"):
        frame = getattr(datasets, f"load_{name}")(as_frame=True).frame
        frame = frame.rename(columns=lambda column: column.replace(" ", "_"))
        tables[name] = frame.rename(columns={"target": "label"}), name != "diabetes"
    return tables


def print_real(folder):
    for name, (table, classify) in real_tables(folder).items():
        print_table(leave_one_out(table, classify), f"{name}, one site left out")


def print_no_shift(folder):
    tables = bundled_tables() | {"heart": real_tables(folder)["heart"]}
    print_table([no_shift(name, *table) for name, table in tables.items()], "No shift")


def print_speed():
    small, _ = Sites(rows=100).draw(0)
    ours(small, True, environments=small["site"])  # loads the libraries and Numba's kernels
    print_table([speed(*case) for case in SIZES.items()], "CPU seconds")


def main():
    parts = {
        "new-site": lambda: print_table([new_site("three sites", Sites())], "A new site"),
        "shapes": print_choices,
        "real": lambda: print_real(options.data),
        "no-shift": lambda: print_no_shift(options.data),
        "speed": print_speed,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=parts, action="append")
    options = parser.parse_args()
    for name in options.only or parts:
        parts[name]()


if __name__ == "__main__":
    main()
