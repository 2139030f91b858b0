import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from comnivore import ComnivoreClassifier
from comnivore.errors import InputError
from comnivore.features.candidate_sets import encode
from comnivore.kinds.image import block
from tests.helpers import (
    encoded_images,
    rows_of,
    saved_and_loaded,
    sets_of_images,
)


def assert_same(found, expected):
    assert list(found) == list(expected)
    for name in expected:
        np.testing.assert_array_equal(found[name], expected[name])


@pytest.fixture
def features(tiny_model, photos):
    def through(*views, images=photos):
        return encoded_images(images, [(tiny_model("dinov2"), view) for view in views])

    return through


def test_views_share_one_decoding_and_the_pass_that_finds_the_mask(
    features, photos, encoded, monkeypatch
):
    opened, open_image = [], block.open_image
    monkeypatch.setattr(block, "open_image", lambda *args: opened.append(1) or open_image(*args))
    features("subject", "original", "background")
    assert (len(opened), len(encoded)) == (20, 60)


def test_only_what_the_cache_lacks_is_encoded(features, photos, encoded, empty_cache):
    features("original", "subject", images=photos[:12])
    encoded.clear()
    pieced = features("original", "subject", "background")
    assert len(encoded) == 12 + 8 * 3
    shutil.rmtree(empty_cache)
    assert_same(pieced, features("original", "subject", "background"))


def test_the_cache_goes_by_content(features, photos, encoded):
    (before,) = features("original").values()
    encoded.clear()
    photos[0] = photos[0].rename(photos[0].with_name("renamed.png"))
    Image.new("RGB", (64, 48)).save(photos[1])
    (after,) = features("original").values()
    assert len(encoded) == 1
    assert np.flatnonzero((before != after).any(axis=1)).tolist() == [1]


def test_views_and_precisions_do_not_share_entries(tiny_model, photos):
    pairs = [(tiny_model("vit"), view) for view in ("blur:9", "blur:20", "crop:top", "cover:top")]
    rows = [
        matrix.tobytes()
        for each in ("auto", "fp32")
        for matrix in encoded_images(photos, pairs, each).values()
    ]
    assert len(set(rows)) == 8


def test_an_edited_function_is_never_served_old_rows(features, photos):
    results = [
        features(lambda image, angle=angle: image.rotate(angle)).popitem()[1] for angle in (90, 180)
    ]
    assert not np.allclose(*results)


def test_own_code_gets_a_copy_at_full_size(tmp_path):
    Image.new("RGB", (2000, 1000), "white").save(tmp_path / "large.jpg")

    def scribble(image):
        image.paste("black", (0, 0, *image.size))
        return image.size

    def brightness(image):
        return np.mean(image)

    pairs = [(scribble, "original"), (brightness, "original")]
    size, mean = encoded_images([tmp_path / "large.jpg"], pairs).values()
    assert (size.tolist(), mean.tolist()) == ([[2000, 1000]], [[255]])


@pytest.mark.parametrize("name", ["large.jpg", "large.png"])
def test_large_images_shrink_as_they_are_read(tmp_path, name):
    Image.new("RGB", (2000, 1000)).save(tmp_path / name)
    (pixels,) = sets_of_images([], [("pixels", "original")])
    (picture,) = block.BlockPictures(block.Block([tmp_path / name], [pixels])).viewed(pixels)
    assert (picture.image.size, picture.original_size) == ((1000, 500), (2000, 1000))


@pytest.mark.parametrize("size", [(1, 1), (9000, 1), (2, 9000)])
def test_tiny_and_long_images_go_through_every_view(features, size):
    views = ("subject+zoom", "background", "crop+grayscale", "cover+bw", "blur")
    for matrix in features(*views, images=[Image.new("RGB", size, "red")]).values():
        assert np.isfinite(matrix).all()


def test_two_functions_of_one_name_are_refused(photos):
    views = [lambda image: image, lambda image: image.rotate(90)]
    with pytest.raises(InputError, match="its own name"):
        ComnivoreClassifier(encoder="pixels", view=views).fit(photos, [0, 1] * 10)


def test_saved_sets_give_the_same_rows(tiny_model, photos, tmp_path, empty_cache):
    def mirror(image):
        return image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)

    views = "subject+zoom", "background+blur", "crop:top+cover+grayscale+bw", mirror
    sets = sets_of_images(photos, [(tiny_model("dinov2"), view) for view in views])
    expected = encode(rows_of(photos), sets)
    loaded = saved_and_loaded(tmp_path / "model", sets, [mirror])
    shutil.rmtree(empty_cache)
    assert list(loaded) == sets
    assert_same(encode(rows_of(photos), loaded), expected)


def test_the_recorded_preprocessing_is_what_is_used(tiny_model, photos):
    (usual,) = sets_of_images(photos, [(tiny_model("vit"), "original")])
    assert vars(usual.encoder.preprocessing) == {
        "side": 32,
        "mean": (0.4, 0.5, 0.6),
        "std": (0.2, 0.3, 0.4),
    }
    darker = replace(usual.encoder.preprocessing, mean=(0.9, 0.9, 0.9))
    other = replace(
        usual, name="other", encoder=replace(usual.encoder, recorded_preprocessing=darker)
    )
    assert not np.allclose(*encode(rows_of(photos), [usual, other]).values(), atol=0.01)


@pytest.mark.parametrize("first", [0, 10])
@pytest.mark.parametrize("is_pretrained", [False, True])
def test_every_unreadable_image_is_named(tiny_model, photos, is_pretrained, first):
    for path in photos[first], photos[17]:
        path.write_text("not an image")
    pairs = [(tiny_model("dinov2") if is_pretrained else "pixels", "original")]
    with pytest.raises(InputError, match=rf"2 of .*{first}\.png.*17\.png"):
        encoded_images(photos, pairs)
