"""Which processor runs the pretrained models."""

import platform
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from comnivore.extras import require

GPU_BATCH = 32
"""The pictures that a GPU is given at once, until its memory runs out."""

_GPU_TOOLS = ("nvidia-smi", "rocm-smi", "amd-smi")


@cache
def gpu() -> str | None:
    """torch's name for this machine's GPU, or None."""
    # Importing torch takes seconds, so it is asked only where there may be a GPU.
    apple_silicon = (platform.system(), platform.machine()) == ("Darwin", "arm64")
    if not apple_silicon and not any(map(shutil.which, _GPU_TOOLS)):
        return None
    torch = require("torch")
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else None


@contextmanager
def gpu_memory() -> Iterator[None]:
    """Turn torch's error for a full GPU, which is often shared, into one that says what to do."""
    try:
        yield
    except require("torch").OutOfMemoryError:
        raise MemoryError(
            "The GPU is full. Free it, or set CUDA_VISIBLE_DEVICES to another or to nothing."
        ) from None
