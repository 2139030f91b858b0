"""Words as unit vectors in the space that an image-text model shares with pictures."""

from collections.abc import Sequence

from comnivore.arrays import Floats
from comnivore.encoders.hub import find_checkpoint
from comnivore.encoders.image import SIGLIP
from comnivore.encoders.text import TextModel
from comnivore.errors import InputError

_PROMPT = "a photo of {}."


def embed_words(words: Sequence[str], encoder: str = SIGLIP) -> Floats:
    """A unit vector for each word or phrase, of shape (words, d). They are cached."""
    checkpoint = find_checkpoint(encoder)
    if not (checkpoint.reads_images and checkpoint.reads_texts):
        raise InputError(f"{encoder} cannot match words to images. Use a model such as {SIGLIP}.")
    prompts = [_PROMPT.format(" ".join(word.lower().split())) for word in words]
    return TextModel.find(encoder).embed(prompts)
