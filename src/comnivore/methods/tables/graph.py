"""The causal graph that explains a table's model."""

import numpy as np
import pandas as pd

from comnivore.data.training_set import TrainingSet
from comnivore.discovery.discover import DEFAULT_VOTERS, discover
from comnivore.discovery.result import Discovery
from comnivore.methods.settings import Settings
from comnivore.methods.tables.balance import label_levels
from comnivore.methods.tables.selection import Selection
from comnivore.voters.vote import Vote

_FEWEST_ROWS = 30
_MOST_ROWS = 10_000
_MOST_COLUMNS = 1_000


def discover_table(
    training: TrainingSet, selection: Selection, settings: Settings
) -> Discovery | None:
    """The mechanism test votes as it did in the selection, so verdicts and model agree."""
    used = set(selection.features.names) - set(selection.nuisances)
    names = [name for name in training.inputs.rows if name in used]
    if len(training) < _FEWEST_ROWS or len(names) > _MOST_COLUMNS:
        return None
    rows = np.sort(np.random.default_rng(settings.seed).permutation(len(training))[:_MOST_ROWS])
    label = label_levels(training) if training.classes else pd.Series(training.y)
    environments = training.environments
    voters = list(settings.voters or DEFAULT_VOTERS + (() if environments is None else ("icp",)))
    if selection.suspects or selection.steady:
        said = dict.fromkeys(selection.steady, 0.0) | dict.fromkeys(selection.suspects, 1.0)
        moves = np.array([*(said.get(name, np.nan) for name in names), np.nan])
        voters = [
            *(voter for voter in voters if voter != "mechanism"),
            Vote("mechanism", moves=moves),
        ]
    return discover(
        training.inputs.rows[names].iloc[rows],
        label=label.iloc[rows].rename(training.label),
        environments=None if environments is None else environments.iloc[rows],
        voters=voters,
        seed=settings.seed,
    )
