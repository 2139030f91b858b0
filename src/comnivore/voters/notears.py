"""NOTEARS (Zheng et al., 2018): least squares under a smooth constraint against cycles."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import Bounds, minimize

from comnivore.arrays import Floats
from comnivore.voters.acyclicity import Acyclicity
from comnivore.voters.budget import Budget
from comnivore.voters.correlations import Nodes
from comnivore.voters.graph import equivalence_class
from comnivore.voters.vote import Marks

_LARGEST_PENALTY = 1e16
_TILT = 1e-3


@dataclass(frozen=True, kw_only=True)
class Notears:
    """A sparse linear model of the standardised variables.

    Without units, least squares cannot tell equivalent DAGs apart, so the vote is their class.
    """

    name: str = "notears"
    l1: float = 0.15
    threshold: float = 0.1
    """The least standardised weight that counts as an edge."""
    tolerance: float = 1e-8
    """How much of a cycle may remain before weights are thresholded."""
    max_steps: int = 100_000

    def search(self, nodes: Nodes) -> Marks:
        acyclicity = Acyclicity(nodes.correlations)
        # The optimiser would amplify the rounding errors that a change of units leaves.
        weights = self._fit(nodes.correlations.matrix.round(6), acyclicity)
        return equivalence_class(acyclicity.dag(weights**2, self.threshold))

    def _fit(self, matrix: Floats, acyclicity: Acyclicity) -> Floats:
        """The augmented Lagrangian, over the weights' positive and negative parts."""
        budget = Budget(self.max_steps, "gradient steps")
        cells = np.flatnonzero(acyclicity.allowed)
        identity = np.eye(len(matrix))
        # The two directions of an edge can tie exactly, and would then shrink away together.
        prices = np.tile(self.l1 + _TILT * np.tri(len(matrix)).take(cells), 2)

        def join(parts: Floats) -> Floats:
            weights = np.zeros(matrix.size)
            weights[cells] = parts[: len(cells)] - parts[len(cells) :]
            return weights.reshape(matrix.shape)

        def objective(parts: Floats, penalty: float, multiplier: float) -> tuple[float, Floats]:
            budget.spend(1)
            weights = join(parts)
            cycles, slope = acyclicity.measure(weights**2)
            residual = weights - identity
            gradient = matrix @ residual
            value = np.vdot(residual, gradient) / 2 + prices @ parts
            value += (penalty * cycles / 2 + multiplier) * cycles
            gradient += 2 * (penalty * cycles + multiplier) * slope * weights
            free = gradient.take(cells)
            return value, prices + np.concatenate([free, -free])

        def solve(start: Floats, penalty: float, multiplier: float) -> Floats:
            """Weights that would close a cycle are far stiffer than the rest, so are rescaled."""
            cycles, slope = acyclicity.measure(join(start) ** 2)
            stiffness = 1 + 2 * (penalty * cycles + multiplier) * slope.take(cells)
            scale = np.tile(stiffness**-0.5, 2)

            def rescaled(steps: Floats) -> tuple[float, Floats]:
                value, gradient = objective(steps * scale, penalty, multiplier)
                return value, gradient * scale

            found = minimize(
                rescaled, start / scale, method="L-BFGS-B", jac=True, bounds=Bounds(0, np.inf)
            )
            return np.asarray(found.x * scale)

        parts: Floats = np.zeros(2 * len(cells))
        penalty, multiplier, cycles = 1.0, 0.0, np.inf
        while cycles > self.tolerance and penalty < _LARGEST_PENALTY:
            trial = solve(parts, penalty, multiplier)
            left, _ = acyclicity.measure(join(trial) ** 2)
            if left > cycles / 4:
                penalty *= 10
            else:
                parts, cycles = trial, left
                multiplier += penalty * cycles
        return join(parts)
