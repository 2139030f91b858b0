"""What a model folder holds: a model, and how to read its input and spell its output."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from comnivore import limits
from comnivore.arrays import Floats
from comnivore.data.arguments import as_column
from comnivore.data.cells import category_text, one_spelling
from comnivore.data.groups import name_groups
from comnivore.data.labels import amounts, class_indices, no_labels, unknown_classes
from comnivore.data.rows import PartLayout, Rows
from comnivore.data.wording import quoted
from comnivore.end_models.model import Model
from comnivore.errors import InputError
from comnivore.evaluation.scores import Evaluation, score
from comnivore.features.candidate_sets import parts_read

_BLOCK_ROWS = 8_192


@dataclass(frozen=True, kw_only=True)
class Predictor:
    """A fitted model that works without scikit-learn, so that commands start quickly."""

    model: Model
    method: str
    parts: tuple[PartLayout, ...]
    """Of the training rows."""
    label: str
    classes: tuple[str, ...]
    """As the training data spelled them. Empty for regression."""
    class_values: tuple[Any, ...]
    """The same, in the type that they were given."""

    @property
    def needed(self) -> list[PartLayout]:
        """The parts that the model reads."""
        return [part for part in self.parts if part.name in parts_read(self.model.sets)]

    def predict_blocks(self, rows: Rows) -> Iterator[Floats]:
        """Probabilities, or values for regression, for one block of rows after another."""
        for part in rows.parts if len(rows) > _BLOCK_ROWS else ():
            part.kind.check_readable(part.cells)
        for start in range(0, len(rows), _BLOCK_ROWS):
            yield self.model.predict(rows.take(slice(start, start + _BLOCK_ROWS)))

    def predict(self, rows: Rows) -> Floats:
        return np.concatenate(list(self.predict_blocks(rows)))

    def evaluate(self, inputs: Rows, y: Any, groups: Any = None) -> Evaluation:
        """Score the labelled rows. `groups` is one column, or a frame or mapping of several."""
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
