"""A saved model as an estimator again."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from comnivore.estimators.classifier import ComnivoreClassifier
from comnivore.estimators.regressor import ComnivoreRegressor
from comnivore.estimators.reports import SavedReport
from comnivore.estimators.saved import load_predictor
from comnivore.settings import as_tuple


def load(folder: str | Path, supplied: Any = ()) -> ComnivoreClassifier | ComnivoreRegressor:
    """Open a model that `save` or `comnivore fit` wrote. No code in the folder is run.

    `supplied` holds any views or encoders of your own that the model was fitted with: a list,
    or a mapping by name. If a local encoder has moved, add its new folder.
    """
    predictor = load_predictor(
        folder, supplied if isinstance(supplied, Mapping) else as_tuple(supplied)
    )
    estimator = (ComnivoreClassifier if predictor.classes else ComnivoreRegressor)(predictor.method)
    estimator.predictor_, estimator._report = predictor, SavedReport.read(folder)
    return estimator
