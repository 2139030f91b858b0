"""What every kind of input has in common once it has been turned into numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

import numpy as np
from scipy import sparse

from comnivore.errors import InputError
from comnivore.storage.parts import part

Features: TypeAlias = Any
"""A float32 matrix of shape (n, d): a NumPy array, or SciPy CSR for TF-IDF."""


class Featurizer(Protocol):
    """Turns rows into named candidate sets, the same way when fitting and when predicting."""

    def transform(self, rows: Any) -> dict[str, Features]:
        """Each candidate set of `Inputs.rows`, by name."""

    def only(self, names: Sequence[str]) -> "Featurizer":
        """A featurizer that computes just these candidate sets, in this order."""

    def describe(self) -> list[dict[str, str]]:
        """For the record: the name, encoder, revision, precision and view of each set."""


@part("embeddings")
@dataclass(frozen=True)
class Embeddings:
    """The user's own embeddings, as they are."""

    width: int

    def transform(self, rows: Any) -> dict[str, Features]:
        if rows.shape[1] != self.width:
            raise InputError(
                f"The model was fitted on {self.width} features, but these rows have "
                f"{rows.shape[1]}."
            )
        return {"embeddings": rows}

    def only(self, names: Sequence[str]) -> "Embeddings":
        return self

    def describe(self) -> list[dict[str, str]]:
        return [{"name": "embeddings"}]


def side_by_side(candidate_sets: Mapping[str, Features]) -> Features:
    """The candidate sets as one matrix; a single set is not copied."""
    blocks = list(candidate_sets.values())
    if len(blocks) == 1:
        return blocks[0]
    if any(sparse.issparse(block) for block in blocks):
        return sparse.hstack([sparse.csr_array(block) for block in blocks], format="csr")
    return np.hstack(blocks)
