"""The causal graph that the report shows. It explains the model and does not change it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from comnivore.causal.discover import discover
from comnivore.causal.result import Discovery
from comnivore.features.statistics import explained_variance
from comnivore.settings import Settings
from comnivore.shortcuts.gathering import Search
from comnivore.shortcuts.measurements import Measurements
from comnivore.training.trainer import Selection

_NODES_SHOWN = 8
_NUISANCES_SHOWN = 3
_MOST_LEVELS = 10


def explaining_graph(
    measured: Measurements, searches: Sequence[Search], final: Selection, settings: Settings
) -> Discovery | None:
    """Of named columns; or else of the nodes most tied to the label, and the leading shortcuts."""
    if measured.graphs:
        return measured.graphs[0]()  # type: ignore[no-any-return]
    if not searches or not len(searches[0].nodes):
        return None
    task, values = (
        final.sample_goal.task,
        searches[0].nodes.transform(searches[0].points[final.trials.rows]),
    )
    leading = np.argsort(-explained_variance(values, task.y))[:_NODES_SHOWN]
    table = pd.DataFrame({f"node {i}": values[:, node] for i, node in enumerate(leading, 1)})
    shown = [s for s in final.sample_goal.shortcuts if len(s.levels.categories) <= _MOST_LEVELS]
    nuisances = {each.nuisance.name: each.levels for each in shown[:_NUISANCES_SHOWN]}
    classes = pd.Categorical.from_codes(task.y, task.classes)
    return discover(
        table,
        label=pd.Series(classes if task.numbers is None else task.numbers, name="the label"),
        nuisance=pd.DataFrame(nuisances) if nuisances else None,
        voters=settings.voters or None,
        seed=settings.seed,
    )
