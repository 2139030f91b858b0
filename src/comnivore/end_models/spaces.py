"""The features that an end model is linear in: scaled candidate sets, or likeness to landmarks."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg
from scipy.linalg import blas

from comnivore.arrays import Floats, Ints
from comnivore.end_models.kernel import SHARPNESS, KernelModel, find_landmarks, likeness
from comnivore.end_models.linear import LinearModel
from comnivore.end_models.model import EndModel
from comnivore.end_models.ridge import linear_scores
from comnivore.features.candidate_sets import Features, side_by_side
from comnivore.features.scaling import Scaling

_JITTER = 1e-4
_LANDMARKS_A_DIMENSION = 32


@dataclass(frozen=True)
class Space:
    """Candidate sets side by side, each with an equal say."""

    scalings: Mapping[str, Scaling]
    landmarks: Floats | None = None
    whitening: Floats | None = None
    """Makes a ridge on the likenesses the same as kernel ridge regression (Nyström)."""

    @property
    def most_landmarks(self) -> int:
        """Few dimensions are soon filled."""
        return _LANDMARKS_A_DIMENSION * sum(
            each.factors.shape[-1] for each in self.scalings.values()
        )

    def with_landmarks(self, joined: Floats, count: int, seed: int) -> "Space":
        """The kernel form of this space, fitted to rows that `join` returned."""
        landmarks = find_landmarks(joined, count, seed)
        gram = likeness(landmarks, landmarks) + _JITTER * np.eye(len(landmarks))
        whitening = linalg.inv(linalg.cholesky(gram), check_finite=False).astype(np.float32, "F")
        return replace(self, landmarks=landmarks, whitening=whitening)

    def join(self, scaled: Mapping[str, Features]) -> Features:
        joined = side_by_side({name: scaled[name] for name in self.scalings})
        return joined if len(self.scalings) == 1 else joined / len(self.scalings) ** 0.5

    def lift(self, joined: Floats) -> Floats:
        """The features that the ridge is fitted on."""
        if self.landmarks is None or self.whitening is None:
            return joined
        near = likeness(joined, self.landmarks).T
        return np.asarray(blas.strmm(1.0, self.whitening, near, trans_a=True, overwrite_b=True).T)

    def scores(self, joined: Floats, coefficients: Floats) -> Floats:
        """The same as lifting the rows first, with the whitening done once for them all."""
        if self.landmarks is None or self.whitening is None:
            return linear_scores(joined, coefficients)
        whitened = np.vstack([self.whitening @ coefficients[:-1], coefficients[-1]])
        return linear_scores(likeness(joined, self.landmarks), whitened)

    def read(self, sets: Mapping[str, Features], rows: Ints) -> Features:
        """These rows of the candidate sets, scaled and joined."""
        return self.join({name: scale(sets[name][rows]) for name, scale in self.scalings.items()})

    def end_model(self, head: LinearModel) -> EndModel:
        """The model on the raw candidate sets that equals `head` on this space's features."""
        if self.landmarks is None or self.whitening is None:
            return self._before_scaling(head)
        identity = np.eye(self.landmarks.shape[1], dtype=np.float32)
        reduction = self._before_scaling(LinearModel(identity, np.zeros(len(identity)), "identity"))
        whitened = replace(head, weights=self.whitening @ head.weights)
        return KernelModel(reduction, self.landmarks, SHARPNESS, whitened)

    def _before_scaling(self, model: LinearModel) -> LinearModel:
        matrices = [scaling.matrix for scaling in self.scalings.values()]
        ends = np.cumsum([matrix.shape[1] for matrix in matrices])[:-1]
        shares = np.split(model.weights.astype(np.float32) / len(matrices) ** 0.5, ends)
        weights = np.concatenate([m @ share for m, share in zip(matrices, shares, strict=True)])
        mean = np.concatenate([scaling.mean for scaling in self.scalings.values()])
        return LinearModel(weights, model.intercept - mean.astype(np.float64) @ weights, model.link)
