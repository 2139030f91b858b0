"""Columns that each environment records in its own way."""

import numpy as np
import pandas as pd

from comnivore.voters.invariance.estimates import Estimates
from comnivore.voters.invariance.sample import Sample, residuals

_ALPHA = 1e-4
_LEAST_GAP_SPREAD = 0.08
_FEWEST_KNOWN = 50
_LEAST_BORROWED = 0.2
_LEAST_OWN = 0.9


def local_categories(sample: Sample) -> dict[int, float]:
    """The columns whose categories belong to one environment each, with the share that do."""
    found = {}
    for column in sorted(sample.categorical):
        counts = pd.crosstab(sample.cells[:, column], sample.environments.codes).to_numpy()
        if counts.shape[1] > 1:
            own = np.count_nonzero(counts, axis=1) == 1
            found[column] = float(np.mean(counts[own].sum(axis=0) / counts.sum(axis=0)))
    return {column: share for column, share in found.items() if share > _LEAST_OWN}


def unsteady_gaps(sample: Sample) -> list[int]:
    """The numeric columns in which a missing cell may mean something else at a new site.

    Their gaps go with the label largely by marking environments, or they are too rarely known.
    Gaps whose rate only differs stay in sight: in real tables, hiding those did harm.
    """
    environments, gaps = sample.environments, np.isnan(sample.cells)
    label = np.column_stack([np.ones(len(sample)), sample.label_basis])

    standard = (sample.label - sample.label.mean(axis=0)) / sample.label.std(axis=0).clip(1e-9)

    def moves(column: int) -> bool:
        if np.count_nonzero(~gaps[:, column]) < min(_FEWEST_KNOWN, len(sample) / 2):
            return True
        rest = residuals(label, gaps[:, column].astype(float))
        rates = Estimates(environments.means(rest), (rest.var() + 1e-9) / environments.sizes)
        pooled = gaps[:, column] - gaps[:, column].mean()
        borrowed = (pooled - environments.centre(pooled)) @ standard / pooled.std() / len(sample)
        differs = rates.p_value < _ALPHA and rates.spread > _LEAST_GAP_SPREAD
        return differs and bool(abs(borrowed).max() > _LEAST_BORROWED)

    numbers = set(np.flatnonzero(gaps.any(axis=0)).tolist()) - sample.categorical
    return sorted(filter(moves, numbers))
