"""A column's relation to the label in each environment."""

import pandas as pd

from comnivore.data.bands import bands
from comnivore.data.groups import MISSING
from comnivore.data.training_set import TrainingSet

_BANDS = 4
_FEWEST_ROWS = 5


def relation(training: TrainingSet, column: pd.Series) -> pd.DataFrame:
    """A row per `environment` and `band` of the column, with its `rows` and their mean label.

    `value` is that mean, and `measure` says what it is: with classes, the share of one of them.
    Bands with too few rows to say anything are left out.
    """
    band = bands(column, _BANDS)
    if band.isna().any():
        band = band.set_categories(band.categories.union([MISSING], sort=False)).fillna(MISSING)
    if training.classes:
        shown = _most_affected_class(training, band)
        value = training.y == shown
        measure = f"share of rows with {training.label} = {training.classes[shown]}"
    else:
        value, measure = training.y, f"mean {training.label}"
    environment = "all rows" if training.environments is None else training.environments.array
    rows = pd.DataFrame({"environment": environment, "band": band, "value": value})
    means = rows.groupby(["environment", "band"], observed=True)["value"]
    table = means.agg(rows="size", value="mean").reset_index().assign(measure=measure)
    return table[table["rows"] >= _FEWEST_ROWS].reset_index(drop=True)


def _most_affected_class(training: TrainingSet, band: pd.Categorical) -> int:
    if len(training.classes) == 2:
        return 1
    shares = pd.crosstab(band.codes, training.y, normalize="index")
    return int(shares.std(ddof=0).idxmax())
