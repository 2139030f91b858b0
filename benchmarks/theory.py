"""The paper's two theoretical claims, drawn into docs/figures.

python -m benchmarks.theory
"""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.special import expit
from sklearn.linear_model import LinearRegression
from sklearn.metrics import root_mean_squared_error

from benchmarks.output import print_table
from benchmarks.simulated_graphs import random_dag
from benchmarks.simulated_votes import symmetric_voters
from comnivore import fuse_graphs
from comnivore.causal.fusion.fuse import fuse
from comnivore.voters.graph import marks_from_adjacency
from comnivore.voters.vote import Vote

FIGURES = Path(__file__).parents[1] / "docs" / "figures"
FUSERS = ("g", "v")
REPEATS = 40
ENVIRONMENTS = (1, 2, 4, 8, 16, 32, 64, 128)
ERROR_RATES = np.array([0.05, 0.1, 0.15, 0.2, 0.3])
THETAS = (0.25, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0)
CAUSES, SHORTCUTS = 4, 6


def reliability_errors(environments, seed):
    """For each fuser, the mean error of the sensitivities and specificities, under Eq. 3."""
    rng = np.random.default_rng([environments, seed])
    truth = random_dag(10, 3, rng)
    votes = [
        Vote(str(voter), marks_from_adjacency(graph), str(environment))
        for environment in range(environments)
        for voter, graph in enumerate(symmetric_voters(truth, rng, ERROR_RATES))
    ]
    # An edge is missed if its entry flips and the reverse one does not; a gap needs both to hold.
    rates = np.column_stack([1 - ERROR_RATES * (1 - ERROR_RATES), (1 - ERROR_RATES) ** 2])
    errors = {}
    for fusion in FUSERS:
        voters = fuse(votes, [f"x{i}" for i in range(len(truth))], fusion).voters
        errors[fusion] = np.abs([(v.sensitivity, v.specificity) for v in voters] - rates).mean()
    return errors


def plot_convergence():
    runs = {k: [reliability_errors(k, seed) for seed in range(REPEATS)] for k in ENVIRONMENTS}
    errors = pd.DataFrame({k: pd.DataFrame(found).mean() for k, found in runs.items()}).T
    figure = Figure(figsize=(5, 3.5), layout="constrained")
    axes = figure.subplots()
    for fusion in FUSERS:
        slope = np.polyfit(np.log(ENVIRONMENTS), np.log(errors[fusion]), 1)[0]
        print(f"{fusion.upper()}: the error falls as k to the power {slope:.2f}")
        axes.loglog(errors[fusion], "o-", label=f"{fusion.upper()}, slope {slope:.2f}")
    ideal = errors["v"].iloc[0] / np.sqrt(ENVIRONMENTS)
    axes.loglog(ENVIRONMENTS, ideal, "k--", label=r"$1/\sqrt{k}$")
    axes.set(xlabel="environments, k", ylabel="mean error of the reliabilities")
    axes.legend()
    figure.savefig(FIGURES / "reliability_error.png", dpi=110)
    print_table(errors.rename_axis("k").reset_index(), "Error of the reliabilities", digits=4)


def draw_rows(coefficients, new, rng):
    """In the new environment the shortcuts lie elsewhere, and have no part in the label."""
    features = rng.normal(size=(1000, CAUSES + SHORTCUTS))
    acting = CAUSES if new else CAUSES + SHORTCUTS
    label = features[:, :acting] @ coefficients[:acting] + rng.normal(size=len(features))
    features[:, acting:] = 10 + 10 * features[:, acting:]
    return features, label


def regression_errors(theta, fusion, seed):
    """RMSE in both environments, with all features and with those that five voters select."""
    rng = np.random.default_rng(seed)
    coefficients = np.r_[rng.uniform(1, 2, CAUSES), rng.uniform(0.1, 0.2, SHORTCUTS)]
    train, *tests = (draw_rows(coefficients, new, rng) for new in (False, False, True))
    truth = np.zeros((len(coefficients) + 1,) * 2, dtype=int)
    truth[:CAUSES, -1] = 1
    votes = symmetric_voters(truth, rng, expit(-theta * np.linspace(0.6, 1.4, 5)))
    verdicts = fuse_graphs(votes, label=len(coefficients), fusion=fusion).verdicts["verdict"]
    causes, everything = (verdicts == "cause").to_numpy(), np.ones(len(verdicts), dtype=bool)
    errors = {}
    for name, kept in ("all", everything), ("selected", causes if causes.any() else everything):
        model = LinearRegression().fit(train[0][:, kept], train[1])
        for where, (features, label) in zip(("original", "new"), tests, strict=True):
            predicted = model.predict(features[:, kept])
            errors[f"{name} features, {where}"] = root_mean_squared_error(label, predicted)
    return errors


def plot_figure_4():
    figure = Figure(figsize=(9, 3.5), layout="constrained")
    for axes, fusion in zip(figure.subplots(1, 2, sharey=True), FUSERS, strict=True):
        runs = {t: [regression_errors(t, fusion, seed) for seed in range(REPEATS)] for t in THETAS}
        errors = pd.DataFrame({t: pd.DataFrame(found).mean() for t, found in runs.items()}).T
        axes.plot(errors, "o-", label=errors.columns)
        axes.set(title=fusion.upper(), xlabel=r"the voters' mean $\theta$", ylabel="RMSE")
        print_table(errors.rename_axis("theta").reset_index(), fusion.upper(), digits=2)
    axes.legend()
    figure.savefig(FIGURES / "figure_4.png", dpi=110)


if __name__ == "__main__":
    FIGURES.mkdir(parents=True, exist_ok=True)
    plot_convergence()
    plot_figure_4()
