"""How well predictions match the labels: overall, per class and per group."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from comnivore.arrays import Bools, Floats, Ints
from comnivore.data.groups import group_means
from comnivore.evaluation.intervals import (
    LEVEL,
    critical_value,
    rmse_interval,
    wilson_interval,
    wilson_rows,
)

Metric = Literal["accuracy", "rmse"]

_ROWS_PRINTED = 40


@dataclass(frozen=True)
class Score:
    """An accuracy (0 to 1) or an RMSE on some rows, with its 95% interval."""

    name: str
    rows: int
    value: float
    low: float
    high: float


@dataclass(frozen=True, kw_only=True, repr=False)
class Evaluation:
    """Scores on labelled rows. The frames have the columns of `Score`, and no empty group."""

    metric: Metric
    overall: Score
    classes: pd.DataFrame
    """Empty for regression."""
    groups: pd.DataFrame
    """Empty where no groups were given."""
    auroc: float | None = None
    """Each class against the rest, averaged. None for regression, or with one class present."""
    unseen_classes: tuple[str, ...] = ()
    """Classes that the model does not know. Their rows count as errors."""

    @property
    def worst_group(self) -> Score:
        """The worst of the groups, or else of the classes.

        The interval is for the worst true score, which may be that of another, smaller group.
        """
        table = self._finest()
        if table.empty:
            return self.overall
        worst = np.argmin if self.metric == "accuracy" else np.argmax
        table = table.sort_values("rows", kind="stable")  # A tie goes to the smaller group.
        row = table.iloc[worst(table["value"])]
        bad, good = ("low", "high") if self.metric == "accuracy" else ("high", "low")
        ends = {end: table[end].iloc[worst(table[end])] for end in (bad, good)}
        # Any group that may be the worst can also look worse than it is by luck, so the good end
        # must hold for all of them at once (Bonferroni). The bad end needs only the true worst.
        contenders = table[bad].between(*sorted(ends.values())).sum()
        factor = critical_value(1 - (1 - LEVEL) / contenders) / critical_value(LEVEL)
        widened = widen(table, factor, self.metric)[good]
        ends[good] = widened.iloc[worst(widened)]
        low, high = float(ends["low"]), float(ends["high"])
        return Score(row["name"], int(row["rows"]), float(row["value"]), low, high)

    def under_mix(self, sizes: pd.Series) -> float:
        """The score if the groups (or else the classes) had these sizes, given by name.

        Groups that were not scored are left out of the mix; NaN if that leaves none.
        """
        table = self._finest()
        weights = sizes.reindex(table["name"], fill_value=0).to_numpy(dtype=float)
        if not weights.any():
            return float("nan")
        power = 1 if self.metric == "accuracy" else 2
        return float(np.average(table["value"] ** power, weights=weights) ** (1 / power))

    def to_dict(self) -> dict[str, Any]:
        """Everything, as plain values that JSON can hold."""
        return {
            "metric": self.metric,
            "overall": asdict(self.overall),
            "worst_group": asdict(self.worst_group),
            "auroc": self.auroc,
            "classes": self.classes.to_dict("records"),
            "groups": self.groups.to_dict("records"),
            "unseen_classes": list(self.unseen_classes),
        }

    def __repr__(self) -> str:
        worst = replace(self.worst_group, name=f"worst: {self.worst_group.name}")
        leading = [self.overall] if self._finest().empty else [self.overall, worst]
        tables = (pd.DataFrame(leading), self.classes, self.groups)
        table = pd.concat([each for each in tables if not each.empty]).set_index("name")
        table = table.rename(columns={"value": self.metric}).rename_axis(None)
        text = table.to_string(float_format="{:.4g}".format, max_rows=_ROWS_PRINTED)
        return str(text) + ("" if self.auroc is None else f"\nAUROC: {self.auroc:.3f}")

    def _finest(self) -> pd.DataFrame:
        return self.classes if self.groups.empty else self.groups


def score(
    y: NDArray[Any],
    predicted: Floats,
    classes: Sequence[str],
    groups: pd.Categorical | None = None,
) -> Evaluation:
    """Score an end model's output against `y`.

    `y` holds indices into `classes`, or values where `classes` is empty. `predicted` has a
    column for each of the first classes; any further class is one that the model never saw.
    `groups` are scored as they are, so cross them with the label first (`cross_groups`).

    >>> probabilities = np.array([[0.9, 0.1], [0.6, 0.4], [0.2, 0.8]])
    >>> worst = score(np.array([0, 1, 1]), probabilities, ["cat", "dog"]).worst_group
    >>> worst.name, worst.value
    ('dog', 0.5)
    """
    metric: Metric = "accuracy" if classes else "rmse"
    outcome = predicted.argmax(axis=1) == y if classes else (predicted - y).astype(float) ** 2

    def table(codes: Ints, names: Sequence[Any]) -> pd.DataFrame:
        return _score_groups(metric, outcome[codes >= 0], codes[codes >= 0], names)

    nowhere = np.full(len(y), -1)
    return Evaluation(
        metric=metric,
        overall=Score(**table(np.zeros(len(y), dtype=int), ["overall"]).to_dict("records")[0]),
        classes=table(y if classes else nowhere, classes),
        groups=table(nowhere, []) if groups is None else table(groups.codes, groups.categories),
        auroc=mean_auroc(y, predicted) if classes else None,
        unseen_classes=tuple(classes[predicted.shape[1] :]) if classes else (),
    )


def widen(table: pd.DataFrame, factor: float | Floats, metric: Metric) -> pd.DataFrame:
    """The scores with intervals for standard errors that are `factor` times as large."""
    value = table["value"].to_numpy()
    if metric == "accuracy":
        rows = wilson_rows(value, table["low"].to_numpy(), table["high"].to_numpy()) / factor**2
        low, high = wilson_interval(value * rows, rows)
    else:
        ratio = (table["high"] / value).fillna(1).to_numpy() ** factor
        low, high = value / ratio, value * ratio
    return table.assign(low=low, high=high)


def mean_auroc(y: Ints, probabilities: Floats) -> float | None:
    """The mean AUROC of each class against the rest, over the classes where it is defined."""
    counts = np.bincount(y, minlength=probabilities.shape[1])[: probabilities.shape[1]]
    scorable = np.flatnonzero((counts > 0) & (counts < len(y)))
    areas = [_auroc(y == k, probabilities[:, k]) for k in scorable]
    return float(np.mean(areas)) if areas else None


def _auroc(positive: Bools, scores: Floats) -> float:
    negatives, positives = np.sort(scores[~positive]), scores[positive]
    below, not_above = negatives.searchsorted(positives), negatives.searchsorted(positives, "right")
    return float((below + not_above).mean() / (2 * len(negatives)))


def _score_groups(
    metric: Metric, outcome: NDArray[Any], codes: Ints, names: Sequence[Any]
) -> pd.DataFrame:
    """A row per group; `outcome` is whether each row is right, or its squared error."""
    present, rows = np.unique(codes, return_counts=True)
    value = group_means(outcome, codes)
    if metric == "accuracy":
        low, high = wilson_interval(np.round(value * rows), rows)
    else:
        variance = np.maximum(group_means(outcome**2, codes) - value**2, 0)
        low, high = rmse_interval(value, variance, rows)
        value = np.sqrt(value)
    name = [str(names[code]) for code in present]
    return pd.DataFrame({"name": name, "rows": rows, "value": value, "low": low, "high": high})
