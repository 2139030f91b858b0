import shutil

import numpy as np
import pytest
from PIL import Image

from comnivore.candidates.images import block
from comnivore.candidates.images.featurizer import fit_image_features
from comnivore.errors import InputError
from comnivore.storage.folder import load_model, save_model


def assert_same(found, expected):
    assert list(found) == list(expected)
    for name in expected:
        np.testing.assert_array_equal(found[name], expected[name])


@pytest.fixture
def features(tiny_model, photos):
    def through(*views):
        return fit_image_features(photos, [(tiny_model("dinov2"), view) for view in views])

    return through


def test_views_share_one_decoding_and_the_pass_that_finds_the_mask(
    features, photos, encoded, monkeypatch
):
    opened, open_image = [], block.open_image
    monkeypatch.setattr(block, "open_image", lambda *args: opened.append(1) or open_image(*args))
    features("subject", "original", "background").transform(photos)
    assert (len(opened), len(encoded)) == (20, 60)


def test_only_what_the_cache_lacks_is_encoded(features, photos, encoded, empty_cache):
    features("original", "subject").transform(photos[:12])
    encoded.clear()
    pieced = features("original", "subject", "background").transform(photos)
    assert len(encoded) == 12 + 8 * 3
    shutil.rmtree(empty_cache)
    assert_same(pieced, features("original", "subject", "background").transform(photos))


def test_the_cache_goes_by_content(features, photos, encoded):
    (before,) = features("original").transform(photos).values()
    encoded.clear()
    photos[0] = photos[0].rename(photos[0].with_name("renamed.png"))
    Image.new("RGB", (64, 48)).save(photos[1])
    (after,) = features("original").transform(photos).values()
    assert len(encoded) == 1
    assert np.flatnonzero((before != after).any(axis=1)).tolist() == [1]


def test_views_and_precisions_do_not_share_entries(tiny_model, photos):
    pairs = [(tiny_model("vit"), view) for view in ("blur:9", "blur:20", "crop:top", "cover:top")]
    rows = [
        matrix.tobytes()
        for each in ("auto", "fp32")
        for matrix in fit_image_features(photos, pairs, precision=each).transform(photos).values()
    ]
    assert len(set(rows)) == 8


def test_an_edited_function_is_never_served_old_rows(features, photos):
    results = [
        features(lambda image, angle=angle: image.rotate(angle)).transform(photos).popitem()[1]
        for angle in (90, 180)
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
    size, mean = fit_image_features([], pairs).transform([tmp_path / "large.jpg"]).values()
    assert (size.tolist(), mean.tolist()) == ([[2000, 1000]], [[255]])


@pytest.mark.parametrize("name", ["large.jpg", "large.png"])
def test_large_images_shrink_as_they_are_read(tmp_path, name):
    Image.new("RGB", (2000, 1000)).save(tmp_path / name)
    (pixels,) = fit_image_features([], [("pixels", "original")]).sets
    (picture,) = block.Scenes(block.Block([tmp_path / name], [pixels])).viewed(pixels)
    assert (picture.image.size, picture.original_size) == ((1000, 500), (2000, 1000))


@pytest.mark.parametrize("size", [(1, 1), (9000, 1), (2, 9000)])
def test_tiny_and_long_images_go_through_every_view(features, size):
    views = ("subject+zoom", "background", "crop+grayscale", "cover+bw", "blur")
    for matrix in features(*views).transform([Image.new("RGB", size, "red")]).values():
        assert np.isfinite(matrix).all()


def test_two_functions_of_one_name_are_refused(features):
    with pytest.raises(InputError, match="its own name"):
        features(lambda image: image, lambda image: image.rotate(90))


def test_saved_features_give_the_same_rows(features, photos, tmp_path, empty_cache):
    def mirror(image):
        return image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)

    fitted = features("subject+zoom", "background+blur", "crop:top+cover+grayscale+bw", mirror)
    expected = fitted.transform(photos)
    save_model(tmp_path / "model", fitted, {})
    shutil.rmtree(empty_cache)
    loaded = load_model(tmp_path / "model", [mirror])
    assert loaded == fitted
    assert_same(loaded.transform(photos), expected)
    assert list(loaded.only(loaded.names[::-2]).transform(photos)) == loaded.names[::-2]


@pytest.mark.parametrize("first", [0, 10])
@pytest.mark.parametrize("is_pretrained", [False, True])
def test_every_unreadable_image_is_named(tiny_model, photos, is_pretrained, first):
    for path in photos[first], photos[17]:
        path.write_text("not an image")
    pairs = [(tiny_model("dinov2") if is_pretrained else "pixels", "original")]
    with pytest.raises(InputError, match=rf"2 of .*{first}\.png.*17\.png"):
        fit_image_features(photos, pairs).transform(photos)
