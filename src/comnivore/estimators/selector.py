"""A strict choice of columns, as a step for any pipeline."""

from typing import Any, ClassVar, Self

from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from comnivore.arrays import Bools
from comnivore.data.arguments import as_training_set
from comnivore.data.columns import require_columns
from comnivore.data.parts import TABLE, NamedInputs, as_rows
from comnivore.features.columns import fit_columns
from comnivore.kinds.registry import KINDS
from comnivore.kinds.table.selection import select_columns
from comnivore.settings import Settings, as_tuple


class CausalSelector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Drop the columns whose relation to the label moves between environments.

    It is stricter than `ComnivoreClassifier`, which drops only effects of the label. A column that
    keeps its direction in ten or more environments stays.
    Those that stand in for a nuisance, or only number the rows, go too. With neither
    environments nor a nuisance there is nothing to compare, and all others stay.

    Parameters
    ----------
    keep : str or list of str, optional
        Columns that stay whatever is found. Those of an array are named "x0", "x1" and so on.
    task : "classify" or "regress", optional
        Needed only where the label leaves it open.
    random_state : int, default 0
        Seeds the draw of rows from a very long table.

    Attributes
    ----------
    support_ : shape (n_features_in_,)
        Whether each column stays.
    shortcuts_ : dict
        Why each suspected column is suspected, by its name.

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> site, y = rng.integers(2, size=(2, 1000))
    >>> X = np.column_stack([y, y * (1 + 2 * site)]) + rng.normal(size=(1000, 2))
    >>> CausalSelector().fit(X, y, environments=site).get_support().tolist()
    [True, False]
    """

    # With scikit-learn's metadata routing on, these arrive without a call to `set_fit_request`.
    __metadata_request__fit: ClassVar = {"environments": True, "nuisance": True, "units": True}

    def __init__(
        self, *, keep: str | list[str] | None = None, task: str | None = None, random_state: int = 0
    ) -> None:
        self.keep = keep
        self.task = task
        self.random_state = random_state

    def fit(
        self, X: Any, y: Any, environments: Any = None, nuisance: Any = None, units: Any = None
    ) -> Self:
        """Choose the columns. The arguments are those of `ComnivoreClassifier.fit`."""
        is_frame = hasattr(X, "columns")
        X, y = validate_data(
            self, X, y, skip_check_array=is_frame, dtype=None, ensure_all_finite=False
        )
        rows = as_rows(X, {TABLE: KINDS[TABLE]}, NamedInputs())
        table = rows.cells(TABLE)
        training = as_training_set(
            rows, y, task=self.task, environments=environments, nuisance=nuisance, units=units
        )
        keep, labelled = require_columns(table, as_tuple(self.keep)), training.rows.cells(TABLE)
        columns = fit_columns(labelled, keep)
        settings = Settings(keep=tuple(keep), seed=self.random_state)
        selection = select_columns(labelled, columns, training, settings, strict=True)
        self.support_: Bools = table.columns.isin(set(columns.names) - selection.dropped)
        self.shortcuts_ = {name: how for name, (how, _) in selection.moving.items()}
        return self

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
