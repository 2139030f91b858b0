import json

import numpy as np
import pytest

from tests.helpers import training_set

TOWER = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
}
VISION = TOWER | {"image_size": 48, "patch_size": 8}
CAPTION_WORDS = ["lake", "tree", "bird", "boat"]


def save_tokenizer(folder, words):
    """One token for each of `words`, after four special ones."""
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    special = ["<pad>", "<s>", "<unk>", "</s>"]
    vocabulary = {word: index for index, word in enumerate([*special, *words])}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, "<unk>"))
    tokenizer.add_special_tokens(special)
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing("$A </s>", None, [("</s>", 3)])
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "tokenizer_config.json").write_text(json.dumps({"pad_token": "</s>"}))
    return {"vocab_size": len(vocabulary), "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 3}


@pytest.fixture(scope="session", params=["Siglip", "CLIP"])
def image_text_model(request, tmp_path_factory):
    """The folder of a tiny image-text model with random weights."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    from comnivore.words.vocabulary import vocabulary

    folder = tmp_path_factory.mktemp(request.param)
    words = sorted({word for entry in vocabulary() for word in entry.lower().split()})
    text = TOWER | save_tokenizer(folder, words) | {"max_position_embeddings": 12}
    config = getattr(transformers, f"{request.param}Config")(text_config=text, vision_config=VISION)
    torch.manual_seed(0)
    getattr(transformers, f"{request.param}Model")(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def captioner(tmp_path_factory):
    """The folder of a tiny BLIP with random weights, which knows four words."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    folder = tmp_path_factory.mktemp("blip")
    text = TOWER | save_tokenizer(folder, CAPTION_WORDS) | {"sep_token_id": 3}
    config = transformers.BlipConfig(text_config=text, vision_config=VISION)
    torch.manual_seed(1)
    transformers.BlipForConditionalGeneration(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def pictures():
    """A training set of noise, labelled "cat" and "dog"."""
    images = list(np.random.default_rng(0).integers(256, size=(12, 48, 48, 3), dtype=np.uint8))
    return training_set(images, ["cat", "dog"] * 6)
