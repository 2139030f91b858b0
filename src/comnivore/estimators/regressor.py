"""The regressor."""

from typing import Any

from sklearn.base import RegressorMixin

from comnivore.arrays import Floats
from comnivore.estimators.base import ComnivoreEstimator


class ComnivoreRegressor(RegressorMixin, ComnivoreEstimator):  # type: ignore[misc]
    """A regressor that does not lean on shortcuts. Its options are `ComnivoreClassifier`'s.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(100, 3))
    >>> ComnivoreRegressor().fit(X, 2 * X[:, 0]).predict([[1, 0, 0]]).round(1).tolist()
    [2.0]
    """

    _task = "regress"

    def predict(self, X: Any) -> Floats:
        """The predicted value of each row."""
        return self._predict(X)
