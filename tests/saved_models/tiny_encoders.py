"""Models of one layer, with the same made-up weights on every machine."""

import hashlib
import json

import numpy as np
from safetensors.numpy import load_file, save_file

DINOV2, BERT, SIGLIP, DETECTOR = "tiny/dinov2", "tiny/bert", "tiny/siglip", "tiny/yolos"
REVISION = "1" * 40
WIDTH, PATCH, SIDE = 8, 4, 16

_WEIGHTS = "model.safetensors"
_CONFIG = {"model_type": "dinov2", "patch_size": PATCH, "num_attention_heads": 2}
_LAYER = "encoder.layer.0."
_WITH_BIAS = {
    "embeddings.patch_embeddings.projection": (WIDTH, 3, PATCH, PATCH),
    **{f"{_LAYER}attention.attention.{each}": (WIDTH, WIDTH) for each in ("query", "key", "value")},
    **{_LAYER + each: (WIDTH, WIDTH) for each in ("attention.output.dense", "mlp.fc1", "mlp.fc2")},
    **dict.fromkeys([f"{_LAYER}norm1", f"{_LAYER}norm2", "layernorm"], (WIDTH,)),
}
_SHAPES = {
    "embeddings.cls_token": (1, 1, WIDTH),
    "embeddings.position_embeddings": (1, 1 + (SIDE // PATCH) ** 2, WIDTH),
    **{f"{_LAYER}layer_scale{number}.lambda1": (WIDTH,) for number in (1, 2)},
    **{f"{name}.weight": shape for name, shape in _WITH_BIAS.items()},
    **{f"{name}.bias": (WIDTH,) for name in _WITH_BIAS},
}
_LAYERS = {
    "hidden_size": WIDTH,
    "intermediate_size": WIDTH,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
}
_VISION = _LAYERS | {"image_size": SIDE, "patch_size": PATCH}
_WORDS = [
    "fine",
    "dull",
    "film",
    "plot",
    "and",
    "slow",
    "says",
    "spielberg",
    "but",
    "cat",
    "dog",
    "lake",
    "tree",
]
_TEXT = _LAYERS | {"vocab_size": 2 + len(_WORDS), "max_position_embeddings": 12}
_SPECIAL = {"pad_token_id": 0, "bos_token_id": 0, "eos_token_id": 0}
_OTHERS = {
    BERT: ("BertModel", _TEXT),
    SIGLIP: ("SiglipModel", {"text_config": _TEXT | _SPECIAL, "vision_config": _VISION}),
    DETECTOR: (
        "YolosForObjectDetection",
        _VISION | {"image_size": [SIDE, SIDE], "num_detection_tokens": 2},
    ),
}


def put_in_hub_cache(cache):
    """Lay them out as downloads, so that a model records a name and not a path."""
    import transformers

    folder = _snapshot(cache, DINOV2, REVISION)
    (folder / "config.json").write_text(json.dumps(_CONFIG))
    _write_weights(folder, _SHAPES)
    for number, (name, (architecture, settings)) in enumerate(_OTHERS.items(), start=2):
        folder, model = (
            _snapshot(cache, name, str(number) * 40),
            getattr(transformers, architecture),
        )
        model(model.config_class(**settings)).save_pretrained(folder)
        _write_weights(folder, {k: v.shape for k, v in load_file(folder / _WEIGHTS).items()})
        _write_tokenizer(folder)


def _snapshot(cache, name, revision):
    repository = cache / f"models--{name.replace('/', '--')}"
    folder = repository / "snapshots" / revision
    (folder / "1_Pooling").mkdir(parents=True)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(revision)
    (folder / "preprocessor_config.json").write_text(json.dumps({"size": SIDE}))
    (folder / "1_Pooling" / "config.json").write_text("{}")
    return folder


def _write_weights(folder, shapes):
    def made_up(name, shape):
        noise = hashlib.shake_128(name.encode()).digest(int(np.prod(shape)))
        return np.frombuffer(noise, np.int8).reshape(shape) / np.float32(128)

    save_file({name: made_up(name, shape) for name, shape in shapes.items()}, folder / _WEIGHTS)


def _write_tokenizer(folder):
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

    numbers = {word: number for number, word in enumerate(["</s>", "<unk>", *_WORDS])}
    tokenizer = Tokenizer(models.WordLevel(numbers, "<unk>"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = (
        normalizers.Lowercase(),
        pre_tokenizers.Whitespace(),
    )
    tokenizer.post_processor = processors.TemplateProcessing("$A </s>", None, [("</s>", 0)])
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "tokenizer_config.json").write_text(json.dumps({"pad_token": "</s>"}))
