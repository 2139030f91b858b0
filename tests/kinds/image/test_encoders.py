import os
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers
from PIL import Image
from safetensors.numpy import load_file, save_file
from sklearn.datasets import load_sample_image

import comnivore
from comnivore.encoders import image as image_models
from comnivore.encoders import networks, pinned
from comnivore.encoders.image import DINOV2_SMALL
from comnivore.encoders.int8 import runtime
from comnivore.errors import InputError
from comnivore.kinds.image.picture import Picture
from comnivore.kinds.image.pretrained import Pretrained
from comnivore.kinds.registry import KINDS
from tests.helpers import (
    encoded_images,
    sets_of_images,
)

TRANSFORMERS = ["dinov2", "vit", "siglip", "clip"]


def embed(images, encoder, view="original", precision="auto"):
    return encoded_images(images, [(encoder, view)], precision).popitem()[1]


def cosines(a, b):
    return (a * b).sum(axis=1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)


@pytest.fixture(autouse=True)
def no_gpu(monkeypatch):
    monkeypatch.setattr(image_models, "gpu", lambda: None)


@pytest.mark.parametrize("name", [*TRANSFORMERS, "resnet"])
def test_fp32_gives_what_transformers_gives(tiny_model, photos, name):
    image = Image.open(photos[0]).resize((32, 32), Image.Resampling.BICUBIC)
    scaled = (np.asarray(image) / 255 - [0.4, 0.5, 0.6]) / [0.2, 0.3, 0.4]
    pixels = torch.tensor(scaled).float().permute(2, 0, 1)[None]
    model = transformers.AutoModel.from_pretrained(tiny_model(name))
    if name in ("dinov2", "vit"):
        tokens = model(pixels).last_hidden_state[0]
        expected = torch.cat([tokens[0], tokens[1:].mean(0)])
    else:
        expected = getattr(model, "get_image_features", model)(pixels).pooler_output.ravel()
    found = embed(photos[:1], tiny_model(name), precision="fp32")[0]
    np.testing.assert_allclose(found, expected.detach(), atol=1e-3)


@pytest.mark.parametrize("view", ["original", "cover:left"])
@pytest.mark.parametrize("name", TRANSFORMERS)
def test_int8_follows_fp32(tiny_model, photos, name, view):
    assert Pretrained.find(tiny_model(name)).precision == "int8"
    fast, exact = (embed(photos, tiny_model(name), view, each) for each in ("auto", "fp32"))
    assert cosines(fast, exact).min() > 0.999
    assert cosines(fast - fast.mean(0), exact - exact.mean(0)).min() > 0.99


@pytest.mark.parametrize("name", ["dinov2", "siglip"])
def test_int8_finds_the_same_attention_and_tokens_as_fp32(tiny_model, photos, name):
    picture = Picture(Image.open(photos[0]))
    fast, exact = (
        Pretrained.find(tiny_model(name), each).outputs([picture])[0] for each in ("auto", "fp32")
    )
    np.testing.assert_allclose(fast.attention, exact.attention, rtol=0.05)
    assert cosines(fast.tokens, exact.tokens).min() > 0.999


def test_the_path_for_processors_without_vnni_gives_the_same(tiny_model, photos, monkeypatch):
    encoder = Pretrained.find(tiny_model("siglip"))
    usual = encoder.encode([Picture(Image.open(photos[0]))])
    monkeypatch.setattr(runtime, "_overflows", lambda: True)
    monkeypatch.setattr(pinned, "_loaded", {})
    assert cosines(encoder.encode([Picture(Image.open(photos[0]))]), usual) > 0.9999


@pytest.mark.parametrize("precision", ["auto", "fp32"])
def test_a_row_is_the_same_alone_as_in_a_batch(tiny_model, photos, empty_cache, precision):
    together = embed(photos, tiny_model("dinov2"), "subject+zoom", precision)
    shutil.rmtree(empty_cache)
    alone = embed(photos[5:6], tiny_model("dinov2"), "subject+zoom", precision)
    np.testing.assert_array_equal(alone[0], together[5])


@pytest.mark.parametrize("precision", ["auto", "fp32"])
@pytest.mark.parametrize("name", ["siglip", "clip", "vit"])
def test_all_but_dinov2_see_grey_where_a_picture_is_hidden(tiny_model, photos, name, precision):
    masked = Picture(Image.open(photos[0]), np.array([[False, True]]))
    encoder = Pretrained.find(tiny_model(name), precision)
    np.testing.assert_array_equal(*encoder.encode([masked, Picture(masked.flattened())]))


@pytest.mark.parametrize("name", ["dinov2", "siglip", "resnet"])
def test_hidden_pixels_do_not_reach_the_embedding(tiny_model, name):
    first, second = np.random.default_rng(0).integers(256, size=(2, 32, 32, 3), dtype=np.uint8)
    second[:, 16:] = first[:, 16:]
    right_half = np.array([[False, True]])
    pictures = [Picture(Image.fromarray(pixels), right_half) for pixels in (first, second)]
    np.testing.assert_array_equal(*Pretrained.find(tiny_model(name)).encode(pictures))


@pytest.mark.parametrize("name", [*TRANSFORMERS, "resnet"])
def test_the_gpus_half_precision_batches_follow_fp32(tiny_model, photos, monkeypatch, name):
    encoder = Pretrained.find(tiny_model(name), "fp32")
    halves = [None, np.array([[True, False]]), np.array([[False, True]])]
    pictures = [Picture(Image.open(path), halves[i % 3]) for i, path in enumerate(photos[:6])]
    exact = encoder.encode(pictures)
    monkeypatch.setattr(networks, "gpu", lambda: "cpu")
    found = replace(encoder, precision="fp16").encode(pictures)
    assert not np.array_equal(found, exact)
    np.testing.assert_allclose(found, exact, atol=0.03)


def test_a_batch_shrinks_until_it_fits(tiny_model, photos, monkeypatch):
    monkeypatch.setattr(networks, "gpu", lambda: "cpu")
    monkeypatch.setattr(pinned, "_loaded", {})
    encoder, images = Pretrained.find(tiny_model("vit"), "fp32"), list(map(Image.open, photos))
    expected = encoder.encode(list(map(Picture, images)))

    def run_out_of_memory(module, inputs, tokens):
        if len(tokens) > room:
            raise torch.OutOfMemoryError

    pinned._loaded[Pretrained, encoder.identity]._model.embeddings.register_forward_hook(
        run_out_of_memory
    )
    room = 3
    found = encoder.encode(list(map(Picture, images)))
    np.testing.assert_allclose(found, expected, atol=1e-4)
    room = 0
    with pytest.raises(MemoryError, match="The GPU is full"):
        encoder.encode(list(map(Picture, images)))


def test_features_fitted_on_a_gpu_work_without_one(tiny_model, photos, monkeypatch):
    monkeypatch.setattr(image_models, "gpu", lambda: "cuda")
    assert Pretrained.find(tiny_model("dinov2")).precision == "fp16"
    found = embed(photos, tiny_model("dinov2"))
    assert cosines(found, embed(photos, tiny_model("dinov2"), precision="fp32")).min() > 0.999


def test_a_damaged_conversion_is_made_again(tiny_model, photos, empty_cache, monkeypatch):
    def encode_afresh():
        monkeypatch.setattr(pinned, "_loaded", {})
        return Pretrained.find(tiny_model("vit")).encode([Picture(Image.open(photos[0]))])

    expected = encode_afresh()
    converted = max(empty_cache.rglob("*.onnx"), key=lambda path: path.stat().st_size)
    converted.write_bytes(converted.read_bytes()[:-500])
    np.testing.assert_array_equal(encode_afresh(), expected)


OFFLINE_RUN = """
import os, sys
import numpy as np

def refuse(event, arguments):
    assert event not in ("socket.connect", "socket.getaddrinfo"), arguments

sys.addaudithook(refuse)

from tests.helpers import encoded_images, sets_of_images

images, pairs = [np.zeros((40, 40, 3), np.uint8)], [("tiny/dino", "subject:tiny/dino")]
encoded_images(images, pairs)
(only,) = sets_of_images(images, pairs)
print(only.encoder.revision, {"torch", "transformers"} & set(sys.modules))
print(os.environ["ORT_DISABLE_TELEMETRY"])
"""


def test_a_downloaded_model_needs_no_connection_and_no_torch(tiny_model, tmp_path):
    repository, revision = tmp_path / "hub" / "models--tiny--dino", "a" * 40
    shutil.copytree(tiny_model("dinov2"), repository / "snapshots" / revision)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(revision)
    environment = os.environ | {"HF_HUB_CACHE": str(repository.parent), "PATH": ""}
    environment.pop("ORT_DISABLE_TELEMETRY", None)
    output = subprocess.check_output([sys.executable, "-c", OFFLINE_RUN], env=environment)
    assert output.decode().split() == [revision, "set()", "1"]


def test_a_moved_encoder_is_passed_again_and_a_changed_one_is_refused(tiny_model, photos, tmp_path):
    folder = shutil.copytree(tiny_model("dinov2"), tmp_path / "old")
    model = comnivore.ComnivoreClassifier("erm", encoder=folder, view="subject")
    model.fit(photos, [0, 1] * 10).save(tmp_path / "model")
    moved = folder.rename(tmp_path / "new")
    with pytest.raises(InputError, match="pass its new folder"):
        comnivore.load(tmp_path / "model").predict([np.zeros((8, 8, 3), np.uint8)])
    (found,) = comnivore.load(tmp_path / "model", [moved]).predictor_.model.sets
    assert found.encoder.checkpoint.folder == found.view.masks[0].encoder.checkpoint.folder == moved
    shutil.copy(tiny_model("vit") / "model.safetensors", moved)
    with pytest.raises(InputError, match="has changed"):
        _ = found.encoder.checkpoint


def test_missing_weights_are_not_drawn_at_random(tiny_model, photos, tmp_path):
    file = shutil.copytree(tiny_model("resnet"), tmp_path / "resnet") / "model.safetensors"
    save_file({key: value for key, value in load_file(file).items() if ".1." not in key}, file)
    with pytest.raises(InputError, match="no weights for"):
        embed(photos, file.parent)


def test_what_is_not_an_image_model_is_refused(tiny_model, photos, tmp_path):
    with pytest.raises(InputError, match="not a model of images"):
        embed(photos, tiny_model("bert"))
    with pytest.raises(InputError, match=r"no config\.json"):
        embed(photos, tmp_path)


def test_a_model_without_the_extra_gives_the_install_command(photos, monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(InputError, match=r'pip install "\.\[models\]"'):
        embed(photos, DINOV2_SMALL)


def test_dinov2_finds_a_real_flower_and_keeps_its_accuracy_in_int8():
    try:
        encoder = Pretrained.find(DINOV2_SMALL)
    except InputError as error:
        pytest.skip(str(error))
    flower = load_sample_image("flower.jpg")
    views = KINDS["image"].show_views(flower, sets_of_images([flower], [(encoder, "subject")]))
    hidden = (np.asarray(views["subject"]) == 128).all(axis=2)
    orange = flower[..., 0] > flower[..., 2].astype(int) + 60
    assert hidden[orange].mean() < 0.25 < 0.75 < hidden[~orange].mean()
    fast, exact = (embed([flower], DINOV2_SMALL, precision=each) for each in ("auto", "fp32"))
    assert cosines(fast, exact) > 0.99


@pytest.mark.parametrize(
    ("shape", "encoder", "side"),
    [((8, 8), "pixels", 8), ((28, 28), "pixels", 14), ((300, 500), "pixels", 16)],
)
def test_pixels_suit_the_size_of_the_images(shape, encoder, side):
    red = np.full((*shape, 3), (255, 0, 0), np.uint8)
    np.testing.assert_array_equal(embed([red], encoder), [[1, 0, 0] * side**2])


def test_pixels_take_a_side(photos):
    assert embed(photos, "pixels:20").shape == (20, 1200)
    with pytest.raises(InputError, match="pixels:many"):
        embed(photos, "pixels:many")


@pytest.mark.parametrize(
    "encoder",
    [lambda image: None, lambda image: "bird", lambda image: [], lambda image: [np.inf]],
)
def test_an_own_encoder_must_give_numbers(photos, encoder):
    with pytest.raises(InputError, match="<lambda>"):
        embed(photos, encoder)
