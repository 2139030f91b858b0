"""The rows that the kept models predict. They use no random numbers, so they never change."""

from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageOps


def bar(place, upright, colour):
    pixels = np.full((16, 16, 3), 40, np.uint8)
    pixels[place : place + 4, 2:14] = colour
    return pixels.transpose(1, 0, 2) if upright else pixels


ROWS = {
    "image": [bar(4, False, (250, 90, 20)), bar(8, True, (0, 200, 250)), bar(0, True, 150)],
    "text": ["A fine film, says Spielberg.", "dull and slow", "Fine but dull", ""],
    "embedding": np.sin(np.arange(12, dtype=np.float32) ** 2).reshape(4, 3),
    "table": pd.DataFrame(
        {
            "dose": [-1.5, 0.1, np.nan, 0.8],
            "city": ["Köln", "None", "unseen", None],
            "seen": pd.to_datetime(["2024-01-31", "2024-06-01", "2024-12-24", None]),
        }
    ),
}
ROWS["several"] = ROWS["table"][:3].assign(
    photo=[*ROWS["image"]], a=ROWS["text"][:3], b=ROWS["text"][1:]
)


def rows_for(name, model):
    """What the kept model of that name predicts."""
    first, *others = model.predictor_.parts
    if name == "mask_files":
        return as_files(ROWS["image"], "row")
    return ROWS["several" if others else "embedding" if name == "narrow_array" else first.kind.name]


def as_files(images, prefix):
    """The images as files in the working folder, each with a mask of its bar in `masks/`."""
    Path("masks").mkdir(exist_ok=True)
    names = [f"{prefix}{number}.png" for number in range(len(images))]
    for name, pixels in zip(names, images, strict=True):
        Image.fromarray(pixels).save(name)
        Image.fromarray((pixels != 40).any(axis=2)).save(Path("masks", name))
    return names


def mirrored(image):
    return ImageOps.mirror(image)


def row_means(image):
    return np.asarray(image).mean(axis=(1, 2))[::4]


def shouted(text):
    return text.upper()


def letter_counts(text):
    return [text.lower().count(letter) for letter in "fdln"]


OWN_CODE = [mirrored, row_means, shouted, letter_counts]
