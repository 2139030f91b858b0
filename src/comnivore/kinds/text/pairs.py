"""Features that compare two texts of one row."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from comnivore.features.candidate_sets import Features


@dataclass(frozen=True)
class Compared:
    """An encoder of pairs: where the two texts' vectors differ, and where they agree."""

    encoder: Any

    @property
    def feature_names(self) -> list[str]:
        """For word counts: the words of one text alone, those of the other, and the two sums."""
        words = getattr(self.encoder, "feature_names", [])
        return words and [*words, *words, "", ""]

    def encode(self, first: Sequence[str], second: Sequence[str]) -> Features:
        u, v = self.encoder.encode(first), self.encoder.encode(second)
        if not sparse.issparse(u):
            # A product of unit vectors is far smaller than their difference.
            return np.hstack([abs(u - v), u * v * np.float32(u.shape[1] ** 0.5)])
        shared = [u.multiply(v > 0), v.multiply(u > 0)]
        # Each word is too rare to show that shared words matter, so their sums stand beside them.
        shares = np.column_stack([each.power(2).sum(axis=1) for each in shared])
        blocks = [u - shared[0], v - shared[1], sparse.csr_array(shares)]
        return sparse.hstack(blocks, format="csr", dtype=np.float32)
