"""The score that GES and exact search share: the BIC of a linear Gaussian model."""

from dataclasses import dataclass

import numpy as np

from comnivore.arrays import Floats
from comnivore.voters.correlations import Correlations


@dataclass(frozen=True, kw_only=True)
class ScoreSettings:
    """An edge must improve the fit by more than its price."""

    penalty: float = 1.0
    """A multiple of the BIC's price for each parameter."""
    min_effect: float = 0.03
    """The least partial correlation that pays for an edge. At 0 the BIC alone decides."""

    def edge_prices(self, correlations: Correlations) -> Floats:
        """Shape (d, d): the fall in log residual variance that each edge must bring.

        Prices are symmetric, so all DAGs of one equivalence class score the same.
        """
        parameters = np.outer(correlations.widths, correlations.widths)
        rows = np.maximum(correlations.shared_rows, 1.0)
        bic = self.penalty * parameters * np.log(correlations.rows) / rows
        return np.asarray(np.maximum(bic, -np.log1p(-(self.min_effect**2))))
