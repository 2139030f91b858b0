"""GroupDRO (Sagawa, Koh, Hashimoto and Liang, 2020): minimise the worst group's loss."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from comnivore.baselines.heads import Heads
from comnivore.baselines.losses import loss_of
from comnivore.baselines.rows import ScaledRows
from comnivore.baselines.tuning import Fitted, Setting, column, grid

SETTINGS = grid(l2=(3e-2, 3e-3, 3e-4, 3e-5), group_step=(0.003, 0.03), adjustment=(0, 2))

_BATCH = 256
_STEPS = 400
_RATE = 1.0


def train_groupdro(rows: ScaledRows, settings: Sequence[Setting], seed: int) -> list[Fitted]:
    """The online algorithm: groups' shares rise with their loss, and the model descends.

    The adjustment adds to the loss of small groups, which the model would otherwise memorise.
    """
    heads = Heads(rows.features.shape[1], rows.outputs, column(settings, "l2"))
    handicap = column(settings, "adjustment")[:, None] / np.sqrt(rows.group_sizes)
    group_step = column(settings, "group_step")[:, None]
    log_shares = np.zeros_like(handicap)
    for step, batch in enumerate(rows.balanced_batches(_BATCH, _STEPS, seed)):
        features = rows.features[batch.ravel()]
        loss = loss_of(heads.outputs(features), rows.y[batch.ravel()])
        log_shares += group_step * (loss.values.reshape(-1, *batch.shape).mean(axis=2) + handicap)
        shares = softmax(log_shares, axis=1)
        row_weights = np.repeat(shares / batch.shape[1], batch.shape[1], axis=1)
        heads.step(features, loss.gradient * row_weights[:, None], _RATE * (1 - step / _STEPS))
    return [Fitted(model, share) for model, share in zip(heads.models(), shares, strict=True)]
