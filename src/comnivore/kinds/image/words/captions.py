"""Captions from an image-to-text model, such as BLIP or GIT, or from the user's function."""

from collections.abc import Callable, Sequence
from typing import Any

from PIL import Image

from comnivore.encoders.devices import gpu
from comnivore.encoders.hub import find_checkpoint
from comnivore.encoders.image import ImagePreprocessing
from comnivore.extras import require
from comnivore.kinds.image.files import ImageSource, open_image
from comnivore.progress import track

_MOST_TOKENS = 30


def caption_images(images: Sequence[ImageSource], captioner: Any) -> list[str]:
    """`captioner` is a model's name or folder, or a function from a PIL image to a text."""
    caption = captioner if callable(captioner) else _load(captioner)
    return [str(caption(open_image(image))) for image in track(images, "Captioning", len(images))]


def _load(name: str) -> Callable[[Image.Image], str]:
    torch = require("torch")
    checkpoint = find_checkpoint(name)
    model = checkpoint.load("AutoModelForImageTextToText").to(gpu() or "cpu")
    tokenizer = checkpoint.tokenizer()
    preprocessing = ImagePreprocessing.of(checkpoint)

    def caption(image: Image.Image) -> str:
        pixels = torch.from_numpy(preprocessing.pixel_values(image)[None]).to(
            model.device, model.dtype
        )
        tokens = model.generate(pixel_values=pixels, max_new_tokens=_MOST_TOKENS, do_sample=False)
        return str(tokenizer.decode(tokens[0].tolist(), skip_special_tokens=True))

    return caption
