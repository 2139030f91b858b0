"""NOTEARS-MLP (Zheng et al., 2020): a small network for each variable, and no cycles."""

from dataclasses import dataclass

import numpy as np

from comnivore.arrays import Floats
from comnivore.voters.acyclicity import Acyclicity
from comnivore.voters.correlations import Nodes
from comnivore.voters.graph import marks_from_adjacency
from comnivore.voters.kernels import kernel
from comnivore.voters.vote import Marks

_MOST_ROWS = 20_000
_BATCH_ROWS = 128
_FIRST_SPREAD = 0.3
_WARM_UP = 0.3
_FIRST_RATE, _LAST_RATE = 0.03, 0.01
_FIRST_PULL, _LAST_PULL = 1e-3, 1e2


@dataclass(frozen=True, kw_only=True)
class NotearsMLP:
    """Finds non-linear dependence, and directs every edge. Trained by Adam on small batches."""

    name: str = "notears-mlp"
    hidden: int = 10
    l1: float = 0.005
    l2: float = 0.005
    threshold: float = 0.4
    """The least norm of first-layer weights that counts as an edge."""
    steps: int = 2000

    def search(self, nodes: Nodes) -> Marks:
        acyclicity = Acyclicity(nodes.correlations)
        rows = _without_trace_of_units(nodes.sample(_MOST_ROWS))
        rng = np.random.default_rng(nodes.statistics.seed)
        networks = _Networks(acyclicity, self, rng)
        rates = np.geomspace(_FIRST_RATE, _LAST_RATE, self.steps)
        pulls = np.geomspace(_FIRST_PULL, _LAST_PULL, self.steps)
        batches = rng.integers(len(rows), size=(self.steps, _BATCH_ROWS))
        for batch, rate, pull in zip(batches, rates.tolist(), pulls.tolist(), strict=True):
            networks.step(rows[batch], rate, pull)
        return marks_from_adjacency(acyclicity.dag(networks.squares(), self.threshold))


def _without_trace_of_units(rows: Floats) -> Floats:
    """Training amplifies any difference, so signs are fixed and rounding errors removed."""
    rows = np.round(rows.clip(-8, 8) * 1024) / 1024
    signs = np.where((rows**3).sum(axis=0) + rows[0] / 2**32 < 0, -1, 1)
    return np.column_stack([rows * signs, np.ones(len(rows))]).astype(np.float32)


class _Networks:
    """For each column, a layer of sigmoids on the other nodes' columns and a constant."""

    def __init__(
        self, acyclicity: Acyclicity, settings: NotearsMLP, rng: np.random.Generator
    ) -> None:
        self._acyclicity, self._settings = acyclicity, settings
        width, hidden = len(acyclicity.allowed), settings.hidden
        # Each layer holds its weights, then Adam's two running means.
        self._inner = np.zeros((3, width, hidden, width + 1), dtype=np.float32)
        self._outer = np.zeros((3, width, 1, hidden + 1), dtype=np.float32)
        self._inner[0] = rng.normal(size=self._inner[0].shape)
        self._inner[0, :, :, :-1] *= _FIRST_SPREAD * acyclicity.allowed[:, None]
        self._outer[0, :, 0, :-1] = rng.normal(size=(width, hidden)) / np.sqrt(hidden)
        self._steps = 0

    def squares(self) -> Floats:
        weights = self._inner[0, :, :, :-1]
        return np.asarray(np.einsum("jhi,jhi->ij", weights, weights))

    def step(self, batch: Floats, rate: float, pull: float) -> None:
        """One step on the squared error, plus `pull` times the measure of cycles."""
        inner, outer = self._inner[0], self._outer[0]
        width, hidden, _ = inner.shape
        # The sigmoid is (1 + tanh(x / 2)) / 2; the output's bias takes up the constant.
        units = np.tanh(inner.reshape(-1, width + 1) @ (batch.T / 2)).reshape(width, hidden, -1)
        errors = outer[:, :, :-1] / 2 @ units + outer[:, :, -1:] - batch.T[:-1, None]
        errors /= len(batch)
        outer_gradient = np.concatenate(
            [errors @ units.transpose(0, 2, 1) / 2, errors.sum(axis=2, keepdims=True)], axis=2
        )
        slopes = (1 - units * units) * errors
        inner_gradient = (slopes.reshape(width * hidden, -1) @ batch).reshape(inner.shape)
        inner_gradient *= outer[:, 0, :-1, None] / 4
        inner_gradient[:, :, :-1] *= self._acyclicity.allowed[:, None]

        _, cycle_slope = self._acyclicity.measure(self.squares())
        self._steps += 1
        # A curve takes a while to show; penalties in full would remove its weights before then.
        share = min(self._steps / (_WARM_UP * self._settings.steps), 1.0) ** 2
        l1, l2 = share * self._settings.l1, share * self._settings.l2
        rate *= (1 - 0.99**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        _descend(self._inner, inner_gradient, rate, l1, l2 + 2 * pull * cycle_slope.T.copy())
        _descend(self._outer, outer_gradient, rate, 0.0, np.full((width, hidden), l2))


@kernel
def _descend(layer: Floats, gradient: Floats, rate: float, l1: float, l2: Floats) -> None:
    """Adam's step, then the proximal step of both penalties. The bias, last in line, has none."""
    for column in range(gradient.shape[0]):
        for unit in range(gradient.shape[1]):
            for source in range(gradient.shape[2]):
                slope = gradient[column, unit, source]
                mean = 0.9 * layer[1, column, unit, source] + 0.1 * slope
                square = 0.99 * layer[2, column, unit, source] + 0.01 * slope * slope
                step = rate / (np.sqrt(square) + 1e-6)
                weight = layer[0, column, unit, source] - step * mean
                if source < l2.shape[1]:
                    weight -= min(max(weight, -step * l1), step * l1)
                    weight /= 1 + step * l2[column, source]
                layer[0, column, unit, source] = weight
                layer[1, column, unit, source] = mean
                layer[2, column, unit, source] = square
