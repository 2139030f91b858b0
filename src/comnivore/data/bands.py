"""A column's values in a few named bands."""

import numpy as np
import pandas as pd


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
