"""A column's relation to the label in each environment."""

import numpy as np
import pandas as pd

from comnivore.data.training_set import TrainingSet
from comnivore.evaluation.groups import MISSING

_BANDS = 4
_FEWEST_ROWS = 5


def relation(training: TrainingSet, column: str) -> pd.DataFrame:
    """A row per `environment` and `band` of the column, with its `rows` and their mean label.

    `value` is that mean, and `measure` says what it is: with classes, the share of one of them.
    Bands with too few rows to say anything are left out.
    """
    band = bands(training.inputs.rows[column], _BANDS)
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


def bands(values: pd.Series, count: int) -> pd.Categorical:
    """Numbers cut into about `count` ranges of equal size; of other values, the commonest."""
    if not pd.api.types.is_numeric_dtype(values) or values.nunique() <= count:
        kept = values.value_counts().index[: count + 1]
        kept = sorted(kept, key=None if pd.api.types.is_numeric_dtype(values) else str)
        names = [_spell(value) for value in kept]
        codes = pd.Index(kept).get_indexer(values)
        codes[(codes < 0) & values.notna().to_numpy()] = len(kept)
        return _named(codes, [*names, "other"]).remove_unused_categories()
    numbers = values.to_numpy(dtype=float, na_value=np.nan)
    finite = numbers[np.isfinite(numbers)]
    quantiles = np.quantile(finite, np.arange(1, count) / count, method="lower")
    cuts = np.unique(quantiles.clip(max=finite[finite < finite.max()].max()))
    ends = _distinct_spellings(cuts.tolist())
    names = [*(f"≤ {end}" for end in ends), f"> {ends[-1]}"]
    codes = np.where(np.isnan(numbers), -1, cuts.searchsorted(numbers))
    return _named(codes, names).remove_unused_categories()


def _named(codes: pd.Index, names: list[str]) -> pd.Categorical:
    """Codes as a categorical, where two names may be the same."""
    merged, distinct = pd.factorize(pd.Index(names))
    return pd.Categorical.from_codes(np.append(merged, -1)[codes], distinct)


def _spell(value: object) -> str:
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def _distinct_spellings(numbers: list[float]) -> list[str]:
    """The numbers with as few digits as tell them apart."""
    for digits in range(3, 18):
        spelled = [f"{float(f'{number:.{digits}g}'):.{max(digits, 6)}g}" for number in numbers]
        if len(set(spelled)) == len(numbers):
            break
    return spelled


def _most_affected_class(training: TrainingSet, band: pd.Categorical) -> int:
    if len(training.classes) == 2:
        return 1
    shares = pd.crosstab(band.codes, training.y, normalize="index")
    return int(shares.std(ddof=0).idxmax())
