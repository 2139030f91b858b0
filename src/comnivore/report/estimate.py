"""What the held-out predictions say about rows that the model has not seen."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from comnivore.arrays import Floats, Ints
from comnivore.evaluation.scores import Evaluation, Score, mean_auroc, score, widen

# A model that knows little is chosen and calibrated largely by the luck of these same rows, and
# each fold trains on the others' luck. This adds to the variance, which is 1 for independent rows.
_LUCK_OF_A_GUESS = 1.5


@dataclass(frozen=True)
class Labels:
    """A training set without its inputs."""

    name: str
    y: NDArray[Any]
    classes: tuple[str, ...]
    units: Ints
    numbers: Ints
    """Each row's number in the user's data, from 1."""

    def spelled(self) -> Any:
        """Each row's label as the user wrote it."""
        return pd.Categorical.from_codes(self.y, self.classes) if self.classes else self.y


def estimate(labels: Labels, held_out: Floats, groups: pd.Categorical | None) -> Evaluation:
    """Score held-out predictions, allowing for rows of one unit being right or wrong together.

    Rows that were never held out, and so have NaN for a prediction, are left out.
    """
    rows = np.isfinite(held_out.reshape(len(held_out), -1)[:, 0])
    y, predicted, units = labels.y[rows], held_out[rows], labels.units[rows]
    groups = None if groups is None else groups[rows]
    result = score(y, predicted, labels.classes, groups)
    auroc = mean_auroc(y, predicted) if labels.classes else None
    luck = 1 + _LUCK_OF_A_GUESS * min(2 * (1 - auroc), 1) if auroc is not None else 1
    outcome = predicted.argmax(axis=1) == y if labels.classes else (predicted - y) ** 2

    def widened(table: pd.DataFrame, codes: Ints) -> pd.DataFrame:
        if table.empty:
            return table
        effect = _design_effect(outcome[codes >= 0], units[codes >= 0], codes[codes >= 0])
        return widen(table, np.sqrt(luck * effect), result.metric)

    overall = widened(pd.DataFrame([asdict(result.overall)]), np.zeros(len(y), dtype=int))
    return replace(
        result,
        overall=Score(**overall.to_dict("records")[0]),
        classes=widened(result.classes, y),
        groups=result.groups if groups is None else widened(result.groups, groups.codes),
    )


def _design_effect(outcome: NDArray[Any], units: Ints, groups: Ints) -> Floats:
    """How many times the variance of each group's mean exceeds that of independent rows."""
    values = pd.Series(outcome, dtype=float)
    residuals = values - values.groupby(groups).transform("mean")
    by_unit = (residuals.groupby([groups, units]).sum() ** 2).groupby(level=0).sum()
    by_row = (residuals**2).groupby(groups).sum()
    return np.asarray((by_unit / by_row).fillna(1).clip(lower=1))
