"""The features that an end model is linear in: scaled candidate sets, or likeness to landmarks."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from comnivore.arrays import Floats, Ints
from comnivore.candidates.featurizer import Features
from comnivore.end_models.end_model import EndModel
from comnivore.end_models.kernel import SHARPNESS, KernelModel, find_landmarks, likeness
from comnivore.end_models.linear import LinearModel
from comnivore.nodes.scaling import Scaling

_JITTER = 1e-4


@dataclass(frozen=True)
class Space:
    """Candidate sets side by side, each with an equal say."""

    scalings: Mapping[str, Scaling]
    landmarks: Floats | None = None
    whitening: Floats | None = None
    """Makes a ridge on the likenesses the same as kernel ridge regression (Nyström)."""

    def with_landmarks(self, joined: Floats, count: int, seed: int) -> "Space":
        """The kernel form of this space, fitted to rows that `join` returned."""
        landmarks = find_landmarks(joined, count, seed)
        gram = likeness(landmarks, landmarks) + _JITTER * np.eye(len(landmarks))
        whitening = linalg.inv(linalg.cholesky(gram), check_finite=False).astype(np.float32)
        return replace(self, landmarks=landmarks, whitening=whitening)

    def join(self, scaled: Mapping[str, Floats]) -> Floats:
        blocks = [scaled[name] for name in self.scalings]
        return blocks[0] if len(blocks) == 1 else np.hstack(blocks) / len(blocks) ** 0.5

    def lift(self, joined: Floats) -> Floats:
        if self.landmarks is None:
            return joined
        return np.asarray(likeness(joined, self.landmarks) @ self.whitening)

    def read(self, sets: Mapping[str, Features], rows: Ints) -> Floats:
        """These rows of the candidate sets, scaled and joined."""
        return self.join({name: scale(sets[name][rows]) for name, scale in self.scalings.items()})

    def end_model(self, head: LinearModel) -> EndModel:
        """The model on the raw candidate sets that equals `head` on this space's features."""
        if self.landmarks is None:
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
