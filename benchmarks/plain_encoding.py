"""The loop that anyone would write: transformers, its own image processor, fp32, batches of 32.

python -m benchmarks.plain_encoding MODEL FOLDER OUT.npz
"""

import sys
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from transformers import AutoImageProcessor, AutoModel

BATCH = 32


def encode(name, paths):
    processor, model = AutoImageProcessor.from_pretrained(name), AutoModel.from_pretrained(name)
    forward = getattr(model, "get_image_features", model)
    rows = []
    with torch.inference_mode():
        for start in range(0, len(paths), BATCH):
            images = [Image.open(path).convert("RGB") for path in paths[start : start + BATCH]]
            rows.append(forward(**processor(images=images, return_tensors="pt")).pooler_output)
    return torch.cat(rows).numpy()


if __name__ == "__main__":
    name, folder, out = sys.argv[1:]
    np.savez(out, X=encode(name, sorted(Path(folder).rglob("*.jpg"))))
