import json
from functools import cache

import numpy as np
import pytest
from PIL import Image

from comnivore.encoders.image import ImageModel

LAYERS = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
VISION = {**LAYERS, "intermediate_size": 64, "image_size": 32, "patch_size": 8}
TEXT = {**LAYERS, "intermediate_size": 64, "vocab_size": 50, "bos_token_id": 1, "eos_token_id": 2}
RESNET = {"embedding_size": 8, "hidden_sizes": [8, 16], "depths": [1, 1]}
VOC = {"depth_multiplier": 0.1, "id2label": {0: "bird", 1: "background", 2: "cat"}}
TINY_MODELS = {
    # Its positions are stored for 56 pixels, so they must be interpolated, as the real one's are.
    "dinov2": ("Dinov2Model", {**LAYERS, "image_size": 56, "patch_size": 8}),
    "vit": ("ViTForImageClassification", VISION),
    "siglip": ("SiglipModel", {"vision_config": VISION, "text_config": TEXT}),
    "clip": ("CLIPModel", {"vision_config": VISION, "text_config": TEXT, "projection_dim": 16}),
    "resnet": ("ResNetForImageClassification", RESNET),
    "deeplab": ("MobileNetV2ForSemanticSegmentation", VOC),
    "detector": ("YolosForObjectDetection", {**VISION, "image_size": [32, 32]}),
    "bert": ("BertModel", TEXT),
}


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """The folder of a small, randomly initialised model, saved as transformers saves it."""
    import torch
    import transformers

    @cache
    def save(name):
        architecture, settings = TINY_MODELS[name]
        model_class = getattr(transformers, architecture)
        torch.manual_seed(0)
        model = model_class(model_class.config_class(**settings))
        # Biases start at zero and scales at one, which would hide a mix-up of them.
        for weights in model.parameters():
            weights.data += 0.1 * torch.randn_like(weights)
        folder = tmp_path_factory.mktemp(name)
        model.save_pretrained(folder)
        intake = {"size": {"height": 32, "width": 32}, "image_mean": [0.4, 0.5, 0.6]}
        intake["image_std"] = [0.2, 0.3, 0.4]
        (folder / "preprocessor_config.json").write_text(json.dumps(intake))
        return folder

    return save


@pytest.fixture
def photos(tmp_path):
    """Files of coloured blobs, all different."""
    cells = np.random.default_rng(0).integers(256, size=(20, 5, 5, 3), dtype=np.uint8)
    (tmp_path / "photos").mkdir()
    paths = [tmp_path / "photos" / f"{number}.png" for number in range(len(cells))]
    for path, colours in zip(paths, cells, strict=True):
        Image.fromarray(colours).resize((64, 48), Image.Resampling.BICUBIC).save(path)
    return paths


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("COMNIVORE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def encoded(monkeypatch):
    """Every picture that a pretrained model has been run on."""
    pictures = []

    def run(self, new, kept, run=ImageModel.run):
        pictures.extend(new)
        return run(self, new, kept)

    monkeypatch.setattr(ImageModel, "run", run)
    return pictures
