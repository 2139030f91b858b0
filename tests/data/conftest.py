import numpy as np
import pytest
from PIL import Image


@pytest.fixture
def write(tmp_path):
    """Writes text, exactly as given, to a file."""

    def write(text, name="table.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


@pytest.fixture
def put_images(tmp_path):
    """Writes a different small picture to each relative path, and returns their root."""

    def put_images(*names):
        for seed, name in enumerate(names):
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            pixels = np.random.default_rng(seed).integers(0, 256, (4, 4, 3), dtype=np.uint8)
            Image.fromarray(pixels).save(tmp_path / name, "PNG")
        return tmp_path

    return put_images
