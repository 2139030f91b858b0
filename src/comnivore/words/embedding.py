"""Words as unit vectors in the space that an image-text model shares with pictures."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from comnivore.arrays import Floats
from comnivore.storage.cache_folder import cache_folder

WORD_ENCODER = "google/siglip-base-patch16-224"
PROMPT = "a photo of {}."


def embed_words(words: Sequence[str], encoder: str = WORD_ENCODER) -> Floats:
    """A unit vector for each word or phrase, of shape (words, d)."""
    from huggingface_hub import snapshot_download

    folder = Path(snapshot_download(encoder, local_files_only=True, allow_patterns="config.json"))
    path = cache_folder() / "words" / f"{folder.name}.npz"
    known = {}
    if path.exists():
        with np.load(path) as saved:
            known = dict(zip(saved["prompts"].tolist(), saved["vectors"], strict=True))
    prompts = [PROMPT.format(word) for word in words]
    if missing := [prompt for prompt in dict.fromkeys(prompts) if prompt not in known]:
        known.update(zip(missing, _encode(missing, folder), strict=True))
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(path.with_suffix(".new.npz"), prompts=list(known), vectors=list(known.values()))
        path.with_suffix(".new.npz").replace(path)
    return np.array([known[prompt] for prompt in prompts])


def _encode(prompts: list[str], folder: Path) -> Floats:
    import torch
    from transformers import AutoTokenizer, SiglipTextModel

    model = SiglipTextModel.from_pretrained(folder, dtype=torch.bfloat16)
    tokens = AutoTokenizer.from_pretrained(folder)(
        prompts, padding="max_length", return_tensors="pt"
    )["input_ids"]
    with torch.inference_mode():
        vectors = torch.cat([model(batch).pooler_output for batch in tokens.split(16)])
    return np.asarray(torch.nn.functional.normalize(vectors.float()))
