"""A pretrained model as an encoder of texts of any length."""

from collections.abc import Iterator, Sequence

import numpy as np

from comnivore.arrays import Floats
from comnivore.encoders.text import TextModel
from comnivore.features.scaling import unit_length
from comnivore.words.splitting import split_sentences

_TEXTS_AT_ONCE = 5_000


class SentenceEncoder(TextModel):
    def encode(self, texts: Sequence[str]) -> Floats:
        """The mean over each text's sentences, so that every part of a long text counts."""
        means = [vectors.mean(axis=0) for vectors in self.each_sentence(texts)]
        return unit_length(np.array(means))

    def each_sentence(self, texts: Sequence[str]) -> Iterator[Floats]:
        """For each text, a unit vector a sentence. An empty text has one empty sentence."""
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            split = [
                split_sentences(text) or [""] for text in texts[start : start + _TEXTS_AT_ONCE]
            ]
            vectors = self.embed([sentence for sentences in split for sentence in sentences])
            yield from np.split(vectors, np.cumsum([len(sentences) for sentences in split[:-1]]))
