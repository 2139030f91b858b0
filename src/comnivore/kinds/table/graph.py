"""The causal graph that explains a table's model."""

import numpy as np
import pandas as pd

from comnivore.causal.discover import DEFAULT_VOTERS, discover
from comnivore.causal.result import Discovery
from comnivore.data.training_set import TrainingSet
from comnivore.features.columns import Columns
from comnivore.features.statistics import sample_rows
from comnivore.kinds.table.selection import ColumnSelection
from comnivore.settings import Settings
from comnivore.voters.vote import Vote

_FEWEST_ROWS = 30
_MOST_ROWS = 10_000
_MOST_COLUMNS = 1_000


def discover_table(
    table: pd.DataFrame,
    columns: Columns,
    selection: ColumnSelection,
    training: TrainingSet,
    settings: Settings,
) -> Discovery | None:
    """The mechanism test votes as it did in the selection, so verdicts and model agree."""
    used = set(columns.names) - set(training.nuisances)
    names = [name for name in table if name in used]
    if len(training) < _FEWEST_ROWS or len(names) > _MOST_COLUMNS:
        return None
    rows = sample_rows(len(training), _MOST_ROWS, settings.seed)
    environments = training.environments
    voters = list(settings.voters or DEFAULT_VOTERS + (() if environments is None else ("icp",)))
    if selection.moving or selection.compared:
        said = dict.fromkeys(selection.compared, 0.0) | dict.fromkeys(selection.moving, 1.0)
        moves = np.array([*(said.get(name, np.nan) for name in names), np.nan])
        voters = [
            *(voter for voter in voters if voter != "mechanism"),
            Vote("mechanism", moves=moves),
        ]
    return discover(
        table[names].iloc[rows],
        label=training.spelled_labels.iloc[rows],
        environments=None if environments is None else environments.iloc[rows],
        voters=voters,
        knowledge=settings.knowledge,
        seed=settings.seed,
    )
