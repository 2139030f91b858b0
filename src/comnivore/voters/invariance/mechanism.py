"""Whether each feature's relation to the label moves materially between environments."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from comnivore.features.columns import fit_columns
from comnivore.voters.invariance.as_effect import fit_as_effect
from comnivore.voters.invariance.offsets import markers, moving_offsets
from comnivore.voters.invariance.recording import local_categories
from comnivore.voters.invariance.roles import find_roles
from comnivore.voters.invariance.sample import Sample, draw_sample
from comnivore.voters.invariance.slopes import moving_slopes
from comnivore.voters.invariance.ties import Tie, find_ties
from comnivore.voters.statistics import TableStatistics
from comnivore.voters.vote import Abstention, Vote

MANY_ENVIRONMENTS = 10
"""What holds across this many is likely to hold in the next."""
_STANDARD_ERRORS = 2.0


@dataclass(frozen=True)
class Movement:
    """How a column's relation to the label moves."""

    kind: Literal["slope", "offset", "marker", "categories"]
    size: float
    """A slope's spread as a share of its typical value; an offset's spread in standard
    deviations; the correlation with the label of a column that only marks environments; or
    the share of rows whose category no other environment has."""
    is_effect: bool = False
    """The column behaves as an effect of the label: nothing else ties it to the other columns."""
    holds_direction: bool = False
    """It goes the same way with the label, in nearly all of many environments."""


def find_movements(sample: Sample, ties: list[Tie]) -> dict[int, Movement]:
    """The columns that move materially, by position."""
    found = {column: Movement("marker", size) for column, size in markers(sample, ties).items()}
    if ties:
        roles = find_roles(sample, ties)
        slopes = moving_slopes(sample, ties, roles)
        offsets = moving_offsets(sample, ties, roles, set(slopes))
        moving = np.array([tie.column in slopes or tie.column in offsets for tie in ties])
        effects = roles.plain_effects(moving)
        for i in np.flatnonzero(moving):
            column = ties[i].column
            how = effects[i], _holds_direction(sample, ties[i])
            is_slope = column in slopes
            size = (slopes | offsets)[column]
            found[column] = Movement("slope" if is_slope else "offset", size, *map(bool, how))
    local = local_categories(sample)
    return found | {column: Movement("categories", size) for column, size in local.items()}


def _holds_direction(sample: Sample, tie: Tie) -> bool:
    if (fit := fit_as_effect(sample, tie, [])) is None:
        return False
    slopes = fit.slope.values * np.sign(np.median(fit.slope.values))
    reversed_ = slopes < -_STANDARD_ERRORS * np.sqrt(fit.slope.variances)
    return len(slopes) >= MANY_ENVIRONMENTS and bool(reversed_.mean() < 1 / MANY_ENVIRONMENTS)


@dataclass(frozen=True)
class MechanismTest:
    """Votes on which features move. It says nothing about edges."""

    name: str = "mechanism"

    def compare(self, statistics: TableStatistics, label: int) -> Vote:
        sample, variables = sample_of(statistics, label)
        ties = find_ties(sample)
        moves = np.full(len(variables) + 1, np.nan)
        moves[[variables[tie.column] for tie in ties]] = 0
        moves[[variables[column] for column in find_movements(sample, ties)]] = 1
        return Vote(self.name, moves=moves)


def sample_of(statistics: TableStatistics, label: int) -> tuple[Sample, list[int]]:
    """The labelled rows, and the position among the variables of each column of the sample."""
    pooled = statistics.pooled
    environments = np.empty(pooled.rows, dtype=np.intp)
    for code, own in enumerate(statistics.environments.values()):
        environments[own.positions] = code
    table = pooled.table.set_axis([str(j) for j in range(len(pooled.names))], axis=1)
    labels = table.pop(str(label))
    if pooled.categorical[label] or labels.nunique() <= 2:
        y, classes = labels.factorize(sort=True)
        labelled, count = y >= 0, len(classes)
    else:
        y, count = pooled.coding[label].encode(pooled.positions)[0], 0
        labelled = np.isfinite(y)
    if table.empty or len(np.unique(y[labelled])) < 2:
        raise Abstention("it needs a label that varies, and a feature")
    table, rows = table[labelled], np.flatnonzero(labelled)
    features = fit_columns(table, keep=table.columns)
    sample = draw_sample(features, table, y[rows], count, environments[rows], rows, pooled.seed)
    return sample, [int(name) for name in features.names]
