"""IRM (Arjovsky et al., 2019) and V-REx (Krueger et al., 2021): risk plus a penalty.

An environment's risk weighs its classes alike. Otherwise an attribute that goes with the label,
used as the environment, would leave the rare groups all but unseen.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from comnivore.arrays import Floats
from comnivore.methods.baselines.losses import Loss, loss_of
from comnivore.methods.baselines.networks import Networks
from comnivore.methods.baselines.rows import Rows
from comnivore.methods.baselines.tuning import Setting, Trained, column, grid

SETTINGS = grid(penalty=(1e4, 1e2, 1e1, 1), l2=(1e-1, 1e-2, 1e-3))

_BATCH = 512
_STEPS = 300
_WARM_UP = 100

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
    penalty: Penalty, rows: Rows, settings: Sequence[Setting], seed: int
) -> list[Trained]:
    """The penalty has a weight of 1 during a warm-up, and then its full weight."""
    networks = Networks(rows.features.shape[1], rows.outputs, len(settings), seed)
    by_group = _group_averaging(rows)
    l2, weight = column(settings, "l2"), np.ones(len(settings), dtype=np.float32)
    for step, batch in enumerate(rows.balanced_batches(_BATCH, _STEPS, seed)):
        if step == _WARM_UP:
            weight = column(settings, "penalty")
            networks.restart_adam()  # its estimates are stale once the objective jumps
        features = rows.features[batch.ravel()]
        averaging = np.repeat(by_group / batch.shape[1], batch.shape[1], axis=1)
        hidden, outputs = networks.forward(features)
        loss = loss_of(outputs, rows.y[batch.ravel()])
        risk = loss.gradient * averaging.mean(axis=0)
        networks.step(features, hidden, risk + weight[:, None, None] * penalty(loss, averaging), l2)
    return [Trained(model, by_group.mean(axis=0)) for model in networks.models()]


def _group_averaging(rows: Rows) -> Floats:
    """Shape (environments, groups): each row averages the groups of one environment."""
    environment = rows.environments[np.unique(rows.groups, return_index=True)[1]]
    member = np.unique(environment)[:, None] == environment
    return np.asarray(member / member.sum(axis=1, keepdims=True), dtype=np.float32)
