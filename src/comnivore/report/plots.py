"""What each plot shows and where. Positions run from 0 to 1; the templates draw them."""

from dataclasses import dataclass
from itertools import pairwise

import pandas as pd

from comnivore.data.groups import MISSING
from comnivore.evaluation.scores import Evaluation, Metric
from comnivore.pages.figures import figure

_GRID_SIDE = 10
_PANELS = 8
_MARGIN = 0.2


@dataclass(frozen=True)
class Point:
    """One band of a column, in one environment."""

    band: str
    text: str
    x: float
    y: float


@dataclass(frozen=True)
class Panel:
    """A column's relation to the label in one environment."""

    environment: str
    rows: int
    bands: list[str]
    points: list[Point]

    @property
    def segments(self) -> list[tuple[Point, Point]]:
        """Neighbouring points. Missing cells lie nowhere on the column's scale."""
        return [(a, b) for a, b in pairwise(self.points) if b.band != MISSING]


def panels(relation: pd.DataFrame, metric: Metric) -> list[Panel]:
    """A panel for each of the largest environments, all on one scale."""
    bands = list(relation["band"].cat.remove_unused_categories().cat.categories)
    low, high = (0, 1) if metric == "accuracy" else relation["value"].agg(["min", "max"])

    def point(band: str, value: float) -> Point:
        height = (value - low) / (high - low) if high > low else 0.5
        text = f"{value:.0%}" if metric == "accuracy" else figure(value, metric)
        x = (bands.index(band) + 0.5) / len(bands)
        return Point(band, text, x, _MARGIN + (1 - height) * (1 - 1.4 * _MARGIN))

    drawn = [
        Panel(str(name), rows["rows"].sum(), bands, list(map(point, rows["band"], rows["value"])))
        for name, rows in relation.groupby("environment", observed=True)
    ]
    largest = sorted(drawn, key=lambda panel: -panel.rows)[:_PANELS]
    return [panel for panel in drawn if panel in largest]


def grid(counts: pd.DataFrame) -> pd.DataFrame:
    """The largest labels and the sides that they use most, in their own order."""
    counts = counts[counts.index.isin(counts.sum(axis=1).nlargest(_GRID_SIDE).index)]
    return counts.loc[:, counts.columns.isin(counts.sum(axis=0).nlargest(_GRID_SIDE).index)]


def full_scale(*evaluations: Evaluation | None) -> float:
    """The value at which a bar is full, so that bars on one page can be compared."""
    ends = [
        max([scores.overall.high, *scores.groups["high"]]) if scores.metric == "rmse" else 1.0
        for scores in evaluations
        if scores is not None
    ]
    return max(ends, default=1.0) or 1.0


def worst_first(table: pd.DataFrame, metric: Metric, column: str = "value") -> pd.DataFrame:
    """Scores in the order in which they deserve attention."""
    return table.sort_values(column, ascending=metric == "accuracy", kind="stable")


def worst_of_either(ours: pd.DataFrame, other: pd.DataFrame | None, metric: Metric) -> pd.DataFrame:
    """Our scores, in an order that brings both models' worst groups to the top."""
    both = worst_first(pd.concat([ours, other]), metric)
    return ours.loc[both.index.unique()]
