"""IRM (Arjovsky et al., 2019) and V-REx (Krueger et al., 2021): risk plus a penalty.

An environment's risk weighs its classes alike. Otherwise an attribute that goes with the label,
used as the environment, would leave the rare groups all but unseen.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from comnivore.arrays import Floats
from comnivore.baselines.losses import Loss, loss_of
from comnivore.baselines.networks import Networks
from comnivore.baselines.rows import ScaledRows
from comnivore.baselines.tuning import Fitted, Setting, column, grid

SETTINGS = grid(penalty=(1e4, 1e2, 1), l2=(1e-1, 1e-2, 1e-3), rate=(1e-3, 1e-2))

_BATCH = 2_048
_WARM_UP_STEPS, _WARM_UP_RATE = 200, 1e-2
_PENALISED_STEPS = 60

Penalty: TypeAlias = Callable[[Loss, Floats], Floats]
"""A penalty's gradient with respect to the outputs, given the weights, of shape
(environments, n), that average rows into each environment's risk."""


def irm_gradient(loss: Loss, averaging: Floats) -> Floats:
    """IRMv1: the squared slope of each environment's risk along a scale on the outputs.

    The slopes on the odd and even rows are multiplied, which estimates the square without bias.
    """
    row_slopes = (loss.gradient * loss.outputs).sum(axis=1)
    even = np.arange(averaging.shape[1]) % 2 == 0
    halves = 2 * averaging * even, 2 * averaging * ~even
    pull = sum(row_slopes @ half.T @ other for half, other in (halves, halves[::-1]))
    by_output = loss.gradient + loss.hessian_times_outputs()
    return np.asarray(np.expand_dims(pull, 1) * by_output / len(averaging))


def rex_gradient(loss: Loss, averaging: Floats) -> Floats:
    """V-REx: the variance of the environments' risks."""
    risks = loss.values @ averaging.T
    pull = 2 * (risks - risks.mean(axis=1, keepdims=True)) @ averaging / len(averaging)
    return np.asarray(pull[:, None] * loss.gradient)


def train_invariant(
    penalty: Penalty, rows: ScaledRows, settings: Sequence[Setting], seed: int
) -> list[Fitted]:
    """The penalty has a weight of 1 during a warm-up, which settings with the same L2 share."""
    by_group = _group_averaging(rows)
    warm_l2, parents = np.unique(column(settings, "l2"), return_inverse=True)
    networks = Networks(rows.features.shape[1], rows.outputs, len(warm_l2), seed)

    def descend(steps: int, weight: Floats, l2: Floats, rate: Floats) -> None:
        for batch in rows.balanced_batches(min(_BATCH, len(rows.y)), steps, seed):
            features = rows.features[batch.ravel()]
            averaging = np.repeat(by_group / batch.shape[1], batch.shape[1], axis=1)
            hidden, outputs = networks.forward(features)
            loss = loss_of(outputs, rows.y[batch.ravel()])
            risk = loss.gradient * averaging.mean(axis=0)
            gradient = risk + weight[:, None, None] * penalty(loss, averaging)
            networks.step(features, hidden, gradient, l2, rate)

    ones = np.ones_like(warm_l2)
    descend(_WARM_UP_STEPS, ones, warm_l2, _WARM_UP_RATE * ones)
    networks.branch(parents)
    descend(_PENALISED_STEPS, *(column(settings, name) for name in ("penalty", "l2", "rate")))
    return [Fitted(model, by_group.mean(axis=0)) for model in networks.models()]


def _group_averaging(rows: ScaledRows) -> Floats:
    """Shape (environments, groups): each row averages the groups of one environment."""
    environment = rows.environments[np.unique(rows.groups, return_index=True)[1]]
    member = np.unique(environment)[:, None] == environment
    return np.asarray(member / member.sum(axis=1, keepdims=True), dtype=np.float32)
