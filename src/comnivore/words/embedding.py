"""Words as unit vectors in the space that an image-text model shares with pictures."""

from collections.abc import Sequence

from comnivore.arrays import Floats
from comnivore.candidates.hub import find_checkpoint
from comnivore.candidates.texts.encoder import SentenceEncoder
from comnivore.errors import InputError

WORD_ENCODER = "google/siglip-base-patch16-224"
_PROMPT = "a photo of {}."


def embed_words(words: Sequence[str], encoder: str = WORD_ENCODER) -> Floats:
    """A unit vector for each word or phrase, of shape (words, d). They are cached."""
    if not reads_words(encoder):
        raise InputError(
            f"{encoder} cannot match words to images. Use a model such as {WORD_ENCODER}."
        )
    prompts = [_PROMPT.format(" ".join(word.lower().split())) for word in words]
    return SentenceEncoder.find(encoder).embed(prompts)


def reads_words(encoder: str) -> bool:
    """Whether the model has a text tower beside its image tower, as SigLIP and CLIP do."""
    return {"text_config", "vision_config"} <= find_checkpoint(encoder).config.keys()
