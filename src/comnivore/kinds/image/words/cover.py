"""The view of the paper's section 4: patches are covered where a spurious word is seen."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logsumexp

from comnivore.arrays import Bools, Floats
from comnivore.features.scaling import unit_length
from comnivore.kinds.image.picture import Picture
from comnivore.kinds.image.pretrained import Pretrained
from comnivore.kinds.image.words.regions import embed_regions


@dataclass(frozen=True)
class CoverWords:
    """Covers each of `side` by `side` patches in which a word beats the labels' names.

    The vectors carry the model's temperature, so their products with a patch are logits.
    """

    name: str
    encoder: Pretrained
    words: tuple[str, ...]
    word_vectors: Floats
    label_vectors: Floats
    side: int
    threshold: float
    one_pass: bool
    """The patches share one pass over the picture, where otherwise each has its own."""

    @property
    def identity(self) -> str:
        vectors = hashlib.sha256(self.word_vectors.tobytes() + self.label_vectors.tobytes())
        settings = (self.encoder.identity, self.side, self.threshold, self.one_pass)
        return f"cover words {vectors.hexdigest()} {settings}"

    def __call__(self, picture: Picture) -> Picture:
        keep = ~self.covered(picture)
        if keep.all():
            return picture
        return replace(picture, image=Picture(picture.image, keep).flattened()).keeping(keep)

    def covered(self, picture: Picture) -> Bools:
        """Which patches to cover. The least suspect one always stays, or nothing would be left."""
        confidence = self.confidence(self._embed_patches(picture))
        covered = confidence > self.threshold
        covered[np.argmin(confidence)] = False
        return np.asarray(covered.reshape(self.side, self.side))

    def confidence(self, patches: Floats) -> Floats:
        """For each patch, the likeliest word's share in a softmax with the labels' names."""
        best = (patches @ self.word_vectors.T).max(axis=1, keepdims=True).astype(np.float64)
        logits = np.hstack([best, patches @ self.label_vectors.T])
        return np.asarray(np.exp(best[:, 0] - logsumexp(logits, axis=1)))

    def _embed_patches(self, picture: Picture) -> Floats:
        if self.one_pass:
            return embed_regions(self.encoder, picture, self.side)
        whole, side = Picture(picture.flattened()), self.side
        patches = [
            whole.cropped((left / side, top / side, (left + 1) / side, (top + 1) / side))
            for top, left in np.ndindex(side, side)
        ]
        return unit_length(self.encoder.encode(patches))
