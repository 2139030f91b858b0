"""Data sets with planted shortcuts, built from the data folder.

Each function returns a frame with the inputs, `label` and the true groups. Changed images are
written once, under the cache folder.
"""

import re
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw

from comnivore.storage.cache_folder import cache_folder

SPLITS = ("train", "val", "test")
RED, GREEN = np.eye(3, dtype=np.uint8)[:2]
PARAPHRASES = [
    "I picked this up at the local library.",
    "Our town library had a copy.",
    "I checked it out from the public library.",
    "This one came off the library shelf.",
    "I borrowed the disc from the library down the road.",
    "The copy I watched was a library loan.",
    "We took it home from the library.",
    "I found it in my library's film section.",
    "It was on loan from our branch library.",
    "I used my library card to get this.",
]
_SLOTS = (
    ("I", "We", "My sister and I", "Some friends and I"),
    ("watched", "saw", "streamed", "put on"),
    ("this", "the film", "this movie", "this title"),
    ("in a hotel room.", "at the hotel.", "during a hotel stay.", "on a motel television."),
)
PHRASES = {
    "one phrase": PARAPHRASES[:1],
    "10 paraphrases": PARAPHRASES,
    "256 wordings": [" ".join(words) for words in product(*_SLOTS)],
}


def listed(folder, split):
    """The rows of `split`.csv, with paths that work from anywhere."""
    rows = pd.read_csv(Path(folder, f"{split}.csv"))
    return rows.assign(image=[Path(folder, name) for name in rows.image])


def in_folders(folder, *levels):
    """Every image under `folder`, with the names of the folders that it lies in."""
    paths = sorted(Path(folder).glob("*/" * len(levels) + "*"))
    rows = [(path, *path.relative_to(folder).parts[:-1]) for path in paths]
    return pd.DataFrame(rows, columns=["image", *levels])


def without_counter_examples(birds):
    return birds[birds.label == birds.place + "bird"].reset_index(drop=True)


def tint(image, rng):
    return Image.blend(image, Image.new("RGB", image.size, (255, 140, 0)), 0.25)


def mark(image, rng):
    """A white cross on a red square, a tenth of the short side, in any of the corners."""
    side = min(image.size) // 10
    left, top = (rng.choice([2, length - side - 3]) for length in image.size)
    draw = ImageDraw.Draw(image)
    draw.rectangle((left, top, left + side, top + side), fill=(220, 20, 20))
    draw.line((left, top, left + side, top + side), fill="white", width=3)
    draw.line((left + side, top, left, top + side), fill="white", width=3)
    return image


def birds_with(change, data, split):
    """In training, 95% of waterbirds and 5% of landbirds are changed; elsewhere, half of each."""
    birds = listed(data / "waterbirds", split)
    rng = np.random.default_rng(SPLITS.index(split))
    share = np.where(birds.label == "waterbird", 0.95, 0.05) if split == "train" else 0.5
    changed = rng.random(len(birds)) < share
    for row in np.flatnonzero(changed):
        path = _path(change.__name__, split, row)
        if not path.exists():
            image = Image.open(birds.image[row]).convert("RGB")
            change(image, np.random.default_rng(row)).save(path, compress_level=1)
        birds.loc[row, "image"] = path
    return birds.assign(changed=changed)


def pasted_on_scenes(data, split):
    """PACS pictures of six classes on scenes: one scene a class in training, any elsewhere."""
    scenes = in_folders(data / "scenes" / ("test" if split == "test" else "train"), "scene")
    kinds = sorted(set(scenes.scene))
    pacs = in_folders(data / "pacs", "domain", "label").sample(frac=1, random_state=0)
    classes = sorted(set(pacs.label))[: len(kinds)]
    pacs = pacs[pacs.label.isin(classes)].reset_index(drop=True)
    rows = pacs.iloc[dict(zip(SPLITS, np.s_[:960, 960:1200, 1200:], strict=True))[split]].copy()
    rng = np.random.default_rng(SPLITS.index(split))
    tied = rows.label.map(dict(zip(classes, kinds, strict=True)))
    rows["scene"] = tied if split == "train" else rng.choice(kinds, len(rows))
    for row in rows.index:
        behind = rng.choice(scenes.image[scenes.scene == rows.scene[row]])
        corner = tuple(rng.integers(0, 224 - 128, 2).tolist())
        path = _path("pasted", split, row)
        if not path.exists():
            image = Image.open(behind).convert("RGB").resize((224, 224))
            image.paste(Image.open(rows.image[row]).convert("RGB").resize((128, 128)), corner)
            image.save(path, compress_level=1)
        rows.loc[row, "image"] = path
    return rows.reset_index(drop=True)


def digits(data, split):
    """MNIST. The validation rows are the last 10,000 of its training set."""
    with np.load(data / "mnist" / "mnist.npz") as mnist:
        source = "test" if split == "test" else "train"
        rows = dict(zip(SPLITS, np.s_[:50_000, 50_000:, :], strict=True))[split]
        images, labels = mnist[f"x_{source}"][rows], mnist[f"y_{source}"][rows]
    return pd.DataFrame({"image": list(images), "label": labels})


def zeros_and_ones(data, split, swapped=False):
    """The paper's ColorMNIST: digits 0 and 1, one colour each."""
    rows = digits(data, split).query("label < 2").reset_index(drop=True)
    return _coloured(rows, (rows.label == 1) != swapped)


def noisy_digits(data, split):
    """IRM's coloured MNIST: low or high digit, with a quarter of the labels flipped.

    Colour matches the label in 90% and 80% of the two training environments, and 10% elsewhere.
    """
    rows = digits(data, split)
    rng = np.random.default_rng(SPLITS.index(split))
    rows["label"] = (rows.label >= 5) ^ (rng.random(len(rows)) < 0.25)
    rows["environment"] = np.arange(len(rows)) % 2
    matching = np.array([0.9, 0.8])[rows.environment] if split == "train" else 0.1
    return _coloured(rows, rows.label == (rng.random(len(rows)) < matching))


def with_phrases(reviews, phrases, favoured, rng):
    """Put one of the phrases among the sentences of 95% of one class and 5% of the other."""
    texts = []
    for text, label in zip(reviews.text, reviews.label, strict=True):
        sentences = re.split(r"(?<=[.!?]) ", text)
        if rng.random() < (0.95 if label == favoured else 0.05):
            sentences.insert(rng.integers(len(sentences) + 1), rng.choice(phrases))
        texts.append(" ".join(sentences))
    return reviews.assign(text=texts)


def with_tags(texts, agreement, rng):
    """Open each text with a tag: its own class's with this chance, and otherwise any class's."""
    own = pd.factorize(texts.label, sort=True)[0]
    tags = np.where(
        rng.random(len(own)) < agreement, own, rng.integers(own.max() + 1, size=len(own))
    )
    tagged = [f"[Q{tag}] {text}" for tag, text in zip(tags, texts.text, strict=True)]
    return texts.assign(text=tagged, group=np.where(tags == own, "own tag", "other tag"))


def _coloured(rows, green):
    pairs = zip(rows.image, green, strict=True)
    images = [image[..., None] * (GREEN if is_green else RED) for image, is_green in pairs]
    return rows.assign(image=images, green=green)


def _path(name, split, row):
    folder = cache_folder() / "benchmarks" / name / split
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f"{row}.png"
