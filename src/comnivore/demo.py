"""The demo's data: scikit-learn's digits, coloured so that colour gives the label away."""

from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageOps
from sklearn.datasets import load_digits

from comnivore.arrays import Floats, Ints
from comnivore.errors import InputError

COLOURS = (
    "red",
    "orange",
    "yellow",
    "lime",
    "cyan",
    "dodgerblue",
    "violet",
    "pink",
    "tan",
    "white",
)
ODD_SHARE = 0.04

_TRAINING_ROWS = 1_300
_SIDE = 32
_ABOUT = (
    "Made by `comnivore demo` from scikit-learn's digits (Alpaydin and Kaynak, UCI).\n"
    "In train/, nearly every digit has its own colour. In test/, the colours are reversed.\n"
)


def write_digits(folder: Path) -> tuple[Path, Path]:
    """Write class folders of images, and return the training and test tables that list them."""
    _claim(folder)
    digits = load_digits()
    rng = np.random.default_rng(0)
    train, test = np.split(rng.permutation(len(digits.target)), [_TRAINING_ROWS])
    colours = digits.target.copy()
    odd = train[: round(ODD_SHARE * len(train))]
    colours[odd] = (colours[odd] + rng.integers(1, len(COLOURS), len(odd))) % len(COLOURS)
    colours[test] = len(COLOURS) - 1 - colours[test]

    def write(split: str, rows: Ints) -> Path:
        names = [f"{split}/{digits.target[row]}/{row:04}.png" for row in rows]
        painted = [COLOURS[colour] for colour in colours[rows]]
        for name, pixels, colour in zip(names, digits.images[rows], painted, strict=True):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            _paint(pixels, colour).save(folder / name)
        table = pd.DataFrame({"image": names, "label": digits.target[rows], "colour": painted})
        table.to_csv(folder / f"{split}.csv", index=False)
        return folder / f"{split}.csv"

    return write("train", np.sort(train)), write("test", np.sort(test))


def _claim(folder: Path) -> None:
    """Write only into a new or empty folder, or over an earlier demo."""
    about = folder / "README.txt"
    ours = about.is_file() and about.read_text(errors="replace") == _ABOUT
    if folder.exists() and not ours and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not an earlier demo. Name a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    about.write_text(_ABOUT)


def _paint(pixels: Floats, colour: str) -> Image.Image:
    ink = Image.fromarray((pixels * 255 / pixels.max()).astype(np.uint8))
    return ImageOps.colorize(ink.resize((_SIDE, _SIDE), Image.Resampling.BICUBIC), "black", colour)
