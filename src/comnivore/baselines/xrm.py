"""XRM (Pezeshki et al., 2024): environments found from the mistakes of twin classifiers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import numpy as np

from comnivore.arrays import Floats, Ints
from comnivore.baselines.heads import Heads
from comnivore.baselines.losses import loss_of
from comnivore.baselines.rows import ScaledRows
from comnivore.data.folds import assign_folds
from comnivore.end_models.linear import LinearModel

_RATES = np.geomspace(0.003, 3, 7)
_L2 = 1e-5
_BATCH = 256
_FEWEST_STEPS = 1_000
_EPOCHS = 10


@dataclass(frozen=True)
class Twins:
    """Two classifiers that have been led to agree on the shortcut."""

    models: list[LinearModel]
    columns: slice
    merit: float

    def split(self, rows: ScaledRows) -> ScaledRows:
        """The rows that either twin gets wrong become environment 1, and the rest 0."""
        features = rows.features[:, self.columns]
        wrong = [model.predict(features).argmax(axis=1) != rows.y for model in self.models]
        return replace(rows, environments=np.any(wrong, axis=0).astype(int))


def train_twins(rows: ScaledRows, widths: Sequence[int], seed: int) -> Twins:
    """Of all learning rates and candidate sets, which are `widths` wide, the pair that flips most.

    The sets are tried apart, since one that shows the true feature plainly hides the shortcut.
    """
    spans = [slice(*ends) for ends in pairwise(accumulate(widths, initial=0))]
    return max((_train_on(rows, span, seed) for span in spans), key=lambda twins: twins.merit)


def _train_on(rows: ScaledRows, columns: slice, seed: int) -> Twins:
    """Each twin learns half the rows, whose labels drift to the other's confident predictions."""
    rows = replace(rows, features=rows.features[:, columns])
    rng = np.random.default_rng(seed)
    owner = assign_folds(rows.y, rows.units, seed, count=2)
    heads = Heads(rows.features.shape[1], rows.classes, np.full(2 * len(_RATES), _L2))
    labels = np.tile(rows.y, (len(_RATES), 1))
    for _ in range(max(_FEWEST_STEPS, _EPOCHS * len(owner) // _BATCH)):
        batch = rng.choice(len(owner), min(_BATCH, len(owner)), replace=False)
        features, current = rows.features[batch], labels[:, batch]
        loss = loss_of(heads.outputs(features), np.tile(current, (2, 1)))
        weights = _class_balance(current, rows.classes)
        owned = np.concatenate([weights * (owner[batch] == twin) for twin in (0, 1)])
        heads.step(features, loss.gradient * owned[:, None], np.tile(_RATES, 2))
        first, second = np.split(loss.predicted, 2)
        labels[:, batch] = _flip(current, np.where(owner[batch] == 0, second, first), rng)
    merits = _merits(labels, rows.y)
    return Twins(heads.models()[merits.argmax() :: len(_RATES)], columns, float(merits.max()))


def _class_balance(labels: Ints, classes: int) -> Floats:
    cells = labels + classes * np.arange(len(labels))[:, None]
    return np.asarray(1 / (classes * np.bincount(cells.ravel())[cells]))


def _flip(labels: Ints, held_out: Floats, rng: np.random.Generator) -> Ints:
    """Take the held-out prediction, never at chance confidence and always at full confidence."""
    classes = held_out.shape[1]
    chance = (held_out.max(axis=1) * classes - 1) / (classes - 1)
    return np.where(rng.random(labels.shape) < chance, held_out.argmax(axis=1), labels)


def _merits(labels: Ints, y: Ints) -> Floats:
    """The share of labels flipped; negative for a pair that collapsed, flipping most of a class."""
    flipped = labels != y
    collapsed = np.any([flipped[:, y == k].mean(axis=1) > 0.5 for k in np.unique(y)], axis=0)
    share = flipped.mean(axis=1)
    return np.asarray(np.where(collapsed, -share, share))
