"""The view of the paper's section 4: patches are covered where a spurious word is seen."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image
from scipy.special import logsumexp

from comnivore.arrays import Bools, Floats
from comnivore.candidates.images.encoders.pretrained import Pretrained
from comnivore.candidates.images.picture import Picture
from comnivore.candidates.texts.tower import unit_length
from comnivore.storage.parts import part


@part("cover words view")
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
        confidence = self.confidence(unit_length(self.encoder.encode(self._patches(picture))))
        covered = confidence > self.threshold
        covered[np.argmin(confidence)] = False
        return np.asarray(covered.reshape(self.side, self.side))

    def confidence(self, patches: Floats) -> Floats:
        """For each patch, the likeliest word's share in a softmax with the labels' names."""
        best = (patches @ self.word_vectors.T).max(axis=1, keepdims=True).astype(np.float64)
        logits = np.hstack([best, patches @ self.label_vectors.T])
        return np.asarray(np.exp(best[:, 0] - logsumexp(logits, axis=1)))

    def _patches(self, picture: Picture) -> list[Picture]:
        """Each patch enlarged to a picture; or, for one pass in all, as its own tokens alone."""
        image: Image.Image = picture.flattened()
        if self.one_pass:
            cells = np.eye(self.side**2, dtype=bool).reshape(-1, self.side, self.side)
            return [Picture(image, cell) for cell in cells]
        corners = [np.array([left, top] * 2) for top, left in np.ndindex(self.side, self.side)]
        boxes = [(corner + np.array([0, 0, 1, 1])) / self.side for corner in corners]
        return [Picture(image).cropped(tuple(box)) for box in boxes]
