import shutil

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.numpy import load_file, save_file
from transformers.utils import ModelOutput

from comnivore.errors import InputError
from comnivore.kinds.image.masks.attention import subject_patches
from comnivore.kinds.image.masks.segmentation import _forward, _inside_boxes
from comnivore.kinds.image.picture import Picture
from comnivore.kinds.registry import KINDS
from tests.helpers import encoded_images, sets_of_images

LEFT = np.tile(np.arange(64) < 32, (48, 1))


def shown(image, source):
    sets = sets_of_images([image], [("pixels", f"subject:{source}")])
    _, picture = KINDS["image"].show_views(image, sets).values()
    return (np.asarray(picture) != 128).any(axis=2)


def test_a_few_attended_patches_spread_over_the_subject():
    rng = np.random.default_rng(0)
    subject = np.zeros((16, 16), dtype=bool)
    subject[3:11, 5:13] = True
    tokens = rng.normal(size=(2, 64))[subject.ravel().astype(int)] + rng.normal(0, 0.5, (256, 64))
    attention = rng.random(256) + subject.ravel() * (rng.random(256) < 0.4)
    np.testing.assert_array_equal(subject_patches(tokens, attention), subject)


def in_palette(colour):
    image = Image.fromarray(LEFT.astype(np.uint8))
    image.putpalette([0, 0, 0, *colour])
    return image


@pytest.mark.parametrize(
    ("mask", "suffix"),
    [
        (Image.fromarray(LEFT), ".png"),
        (Image.fromarray(LEFT * np.uint8(255)), ".jpg"),
        (Image.fromarray(LEFT * np.uint8(3)), ".png"),
        (Image.fromarray(LEFT[::4, ::4] * np.uint16(65535)), ".tif"),
        (Image.fromarray(LEFT[..., None] * np.uint8([0, 0, 0, 255])), ".png"),
        (in_palette([0, 0, 64]), ".png"),
    ],
)
def test_mask_files_as_tools_save_them(photos, tmp_path, mask, suffix):
    mask.save(tmp_path / f"0{suffix}")
    np.testing.assert_array_equal(shown(photos[0], tmp_path), LEFT)


def test_a_mask_in_the_images_own_subfolder_wins(photos, tmp_path):
    (tmp_path / "masks" / "photos").mkdir(parents=True)
    Image.fromarray(~LEFT).save(tmp_path / "masks" / "0.png")
    Image.fromarray(LEFT).save(tmp_path / "masks" / "photos" / "0.png")
    np.testing.assert_array_equal(shown(photos[0], tmp_path / "masks"), LEFT)


def test_an_edited_mask_is_noticed(tiny_model, photos, tmp_path):
    pairs = [(tiny_model("vit"), f"subject:{tmp_path}")]
    results = []
    for mask in (LEFT, ~LEFT):
        Image.fromarray(mask).save(tmp_path / "0.png")
        results.extend(encoded_images(photos[:1], pairs).values())
    assert not np.allclose(*results)


def test_an_image_without_a_mask_is_named(photos, tmp_path):
    with pytest.raises(InputError, match=r"no mask for .*0\.png"):
        shown(photos[0], tmp_path)
    with pytest.raises(InputError, match="images that are files"):
        shown(Image.open(photos[0]), tmp_path)


@pytest.mark.parametrize(("winner", "is_subject"), [(0, True), (1, False)])
def test_a_segmenters_subject_is_all_but_its_background_class(
    tiny_model, photos, tmp_path, winner, is_subject
):
    file = shutil.copytree(tiny_model("deeplab"), tmp_path / "model") / "model.safetensors"
    weights = load_file(file)
    weights["segmentation_head.classifier.convolution.bias"][winner] = 1e9
    save_file(weights, file)
    source = sets_of_images(photos, [("pixels", f"subject:{file.parent}")])[0].view.masks[0]
    assert (source.find([Picture(Image.open(photos[0]))], photos[:1]) == is_subject).all()


def test_a_detector_keeps_a_part_of_the_picture(tiny_model, photos):
    assert 0 < shown(photos[0], tiny_model("detector")).mean() < 1


def test_only_the_boxes_that_a_detector_is_sure_of_count():
    output = ModelOutput(
        logits=torch.tensor([[[9.0, 0.0], [0.0, 9.0]]]),
        pred_boxes=torch.tensor([[[0.25, 0.5, 0.5, 1.0], [0.5, 0.5, 1.0, 1.0]]]),
    )
    assert (
        _inside_boxes(*(each[0].numpy() for each in _forward(lambda **_: output, None))) == LEFT[0]
    ).all()


def test_a_model_that_cannot_find_a_subject_is_refused(tiny_model, photos, tmp_path):
    with pytest.raises(InputError, match="cannot find a subject"):
        shown(photos[0], tiny_model("resnet"))
    config = shutil.copytree(tiny_model("deeplab"), tmp_path / "model") / "config.json"
    config.write_text(config.read_text().replace("background", "wall"))
    with pytest.raises(InputError, match="no background class"):
        shown(photos[0], config.parent)
