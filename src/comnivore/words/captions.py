"""Captions from an image-to-text model, such as BLIP or GIT, or from the user's function."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from PIL import Image

from comnivore.candidates.devices import gpu
from comnivore.candidates.extras import require
from comnivore.candidates.hub import find_checkpoint
from comnivore.candidates.images.encoders.tower import Intake
from comnivore.data.images import open_image
from comnivore.data.inputs import ImageSource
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
    tokenizer = require("tokenizers").Tokenizer.from_file(str(checkpoint.file("tokenizer.json")))
    intake = Intake.of(checkpoint)

    def caption(image: Image.Image) -> str:
        scaled = (intake.square(image) - intake.mean) / intake.std
        pixels = torch.from_numpy(np.moveaxis(scaled, -1, 0)[None]).to(model.device, model.dtype)
        tokens = model.generate(pixel_values=pixels, max_new_tokens=_MOST_TOKENS, do_sample=False)
        return str(tokenizer.decode(tokens[0].tolist(), skip_special_tokens=True))

    return caption
