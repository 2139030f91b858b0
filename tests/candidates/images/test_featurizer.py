import os
import shutil
from contextlib import suppress

import numpy as np
import pytest
from distributed import Client, LocalCluster
from PIL import Image

from comnivore.candidates.cache import EmbeddingCache
from comnivore.candidates.images import block
from comnivore.candidates.images.encoders.int8_tower import Int8Tower
from comnivore.candidates.images.encoders.torch_tower import TorchTower
from comnivore.candidates.images.featurizer import fit_image_features
from comnivore.candidates.workers import use_cluster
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


@pytest.fixture
def encoded(monkeypatch):
    """Every picture that a pretrained model has been run on."""
    pictures = []
    for tower in (Int8Tower, TorchTower):

        def run(self, new, run=tower.run):
            pictures.extend(new)
            return run(self, new)

        monkeypatch.setattr(tower, "run", run)
    return pictures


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


def test_an_interrupted_run_resumes(features, photos, encoded, empty_cache, monkeypatch):
    store = EmbeddingCache.store

    def store_then_interrupt(*arguments):
        store(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(EmbeddingCache, "store", store_then_interrupt)
        with pytest.raises(KeyboardInterrupt):
            features("original").transform(photos)
    encoded.clear()
    resumed = features("original").transform(photos)
    assert 0 < len(encoded) < len(photos)
    shutil.rmtree(empty_cache)
    assert_same(resumed, features("original").transform(photos))


def test_two_workers_give_the_local_rows_though_one_dies(
    features, photos, encoded, empty_cache, tmp_path
):
    this_process, tombstone = os.getpid(), tmp_path / "tombstone"

    def kill_one_worker(image):
        if os.getpid() != this_process:
            with suppress(FileExistsError):
                tombstone.touch(exist_ok=False)
                os._exit(1)
        return image

    views = ("original", "subject+zoom", kill_one_worker)
    expected = features(*views).transform(photos)
    shutil.rmtree(empty_cache / "embeddings")
    encoded.clear()
    loopback = {"host": "127.0.0.1", "dashboard_address": None}
    quiet = {"scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback, **quiet) as cluster:
        with use_cluster(cluster.scheduler_address):
            assert_same(features(*views).transform(photos), expected)
        with Client(cluster, set_as_default=False) as client, use_cluster(client):
            assert_same(features(*views).transform(photos), expected)
    assert tombstone.exists()
    assert not encoded
