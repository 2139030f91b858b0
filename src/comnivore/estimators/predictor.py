"""What a model folder holds: a model, and how to read its input and spell its output."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from comnivore import limits
from comnivore.arrays import Floats
from comnivore.data.arguments import as_column, as_inputs
from comnivore.data.cells import category_text, one_spelling
from comnivore.data.images import check_images
from comnivore.data.inputs import Inputs, Kind
from comnivore.data.labels import amounts, class_indices, no_labels, unknown_classes
from comnivore.data.wording import quoted
from comnivore.errors import InputError
from comnivore.evaluation.groups import name_groups
from comnivore.evaluation.scores import Evaluation, score
from comnivore.methods.model import Model
from comnivore.storage.parts import part

_BLOCK_ROWS = 8_192


@part("predictor")
@dataclass(frozen=True, kw_only=True)
class Predictor:
    """A fitted model that works without scikit-learn, so that commands start quickly."""

    model: Model
    method: str
    kind: Kind
    label: str
    classes: tuple[str, ...]
    """As the training data spelled them. Empty for regression."""
    class_values: tuple[str | int | float | bool, ...]
    """The same, in the type that they were given."""
    columns: tuple[str, ...]
    """The training table's columns, in order. Empty for other inputs."""
    categories: tuple[str, ...]
    """Those of them that held text, and must be read as text from any other file."""
    width: int
    """How many columns the table or the embeddings had; 0 for images and texts."""

    def predict_blocks(self, X: Any) -> Iterator[Floats]:
        """Probabilities, or values for regression, for one block of rows after another."""
        inputs = as_inputs(X, self.kind)
        if inputs.kind == "images" and len(inputs) > _BLOCK_ROWS:
            check_images(inputs.rows)  # or a bad one would be found after rows have gone out
        for start in range(0, len(inputs), _BLOCK_ROWS):
            yield self.model.predict(Inputs(self.kind, inputs.rows[start : start + _BLOCK_ROWS]))

    def predict(self, X: Any) -> Floats:
        return np.concatenate(list(self.predict_blocks(X)))

    def evaluate(self, X: Any, y: Any, groups: Any = None) -> Evaluation:
        """Score the labelled rows. `groups` is one column, or a frame or mapping of several."""
        inputs = as_inputs(X, self.kind)
        labels = as_column(y, "label", len(inputs)).rename(self.label)
        classes = self.classes and self.classes + self._unseen_classes(labels)
        truth = class_indices(labels, classes) if classes else amounts(labels)
        rows = np.flatnonzero(truth >= 0 if classes else ~np.isnan(truth))
        if len(rows) == 0:
            raise no_labels(labels)
        attributes = as_attributes(groups, len(inputs)).iloc[rows]
        named = name_groups(self.label, truth[rows], classes, attributes)
        return score(truth[rows], self.predict(inputs)[rows], classes, named)

    def _unseen_classes(self, labels: pd.Series) -> tuple[str, ...]:
        unseen = unknown_classes(labels, self.classes)
        if unseen and category_text(labels).dropna().isin(unseen).all():
            raise InputError(
                f"The label has {quoted(unseen)}, but the model's classes are "
                f"{quoted(self.classes)}."
            )
        return tuple(unseen)


def text_columns(inputs: Inputs) -> tuple[str, ...]:
    """The columns of a table that hold categories."""
    if inputs.kind != "table":
        return ()
    return tuple(inputs.rows.select_dtypes(["object", "string", "category"]))


def as_attributes(groups: Any, length: int) -> pd.DataFrame:
    """The columns that sort rows into groups, as text."""
    if groups is None:
        columns = []
    elif isinstance(groups, pd.DataFrame | Mapping):
        columns = [as_column(v, "group", length).rename(str(k)) for k, v in groups.items()]
    else:
        columns = [as_column(groups, "group", length)]
    for column in columns:
        subject = f"Column {column.name!r}"
        limits.check_limit(column.nunique(), limits.CLASSES, subject, "values to group by")
    return pd.DataFrame({c.name: one_spelling(c) for c in columns}, index=range(length))
