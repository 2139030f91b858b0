"""The headline: a background that gives the label away is found with no hint, and taken out."""

import numpy as np
import pytest
from PIL import Image, ImageDraw
from sklearn.datasets import load_sample_image

from comnivore import ComnivoreClassifier, InputError
from comnivore.encoders.image import DINOV2_SMALL

PHOTO = Image.fromarray(load_sample_image("china.jpg"))
# Left, top, right and bottom of where a crop may start: in the sky, and among the trees.
PLACES = (380, 0, 540, 30), (400, 310, 540, 330)
SIDE = 96


def pictures(folder, rows, agreement, seed):
    """Discs and squares on crops of sky or trees, with a mask each in `folder`/masks."""
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % 2
    place = np.where(np.arange(rows) < agreement * rows, y, 1 - y)
    (folder / "masks").mkdir(exist_ok=True)
    paths = [folder / f"{seed}-{row}.png" for row in range(rows)]
    for path, is_square, (left, top, right, bottom) in zip(
        paths, y, np.take(PLACES, place, 0), strict=True
    ):
        across, down = rng.integers([left, top], [right, bottom]).tolist()
        image, mask = (
            PHOTO.crop((across, down, across + SIDE, down + SIDE)),
            Image.new("1", (SIDE, SIDE)),
        )
        box = np.tile(rng.integers(26, 40, 2), 2) + np.array([0, 0, 30, 30])
        getattr(ImageDraw.Draw(mask), "rectangle" if is_square else "ellipse")(box.tolist(), fill=1)
        image.paste(tuple(rng.integers([150, 0, 0], [256, 60, 120]).tolist()), mask=mask)
        image.save(path)
        mask.save(folder / "masks" / path.name)
    return paths, y


def outcome(model):
    return model.shortcuts_.set_index("name")["outcome"]["background"]


def test_it_is_found_with_masks_from_files(tmp_path):
    train, against = pictures(tmp_path, 500, 0.96, seed=0), pictures(tmp_path, 100, 0, seed=1)
    options = {"encoder": "pixels:16", "view": ["original", f"subject:{tmp_path / 'masks'}"]}
    model = ComnivoreClassifier(**options).fit(*train)
    assert outcome(model) == "treated"
    assert str(model.summary_).startswith("Shortcut found: background")
    ordinary = ComnivoreClassifier("erm", **options).fit(*train)
    assert model.score(*against) > 0.9 > 0.6 > ordinary.score(*against)


def test_it_is_found_by_a_real_model_where_no_row_goes_against_it(tmp_path):
    model = ComnivoreClassifier(encoder=DINOV2_SMALL).fit(*pictures(tmp_path, 30, 1, seed=0))
    assert outcome(model) == "unconfirmed"
    assert model.summary_.candidate_sets.query("in_model")["view"].tolist() == ["subject+zoom"]


def test_avoiding_it_adds_a_subject_view_or_says_what_to_add(tmp_path):
    train = pictures(tmp_path, 12, 1, seed=0)
    model = ComnivoreClassifier(encoder=DINOV2_SMALL, view="original", avoid="background").fit(
        *train
    )
    assert model.summary_.candidate_sets.query("in_model")["view"].tolist() == ["subject+original"]
    with pytest.raises(InputError, match="Add --view subject"):
        ComnivoreClassifier(encoder="pixels", avoid="background").fit(*train)
