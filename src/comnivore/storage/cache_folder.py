"""Where embeddings, converted encoders and fetched descriptions are kept between runs."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    """The cache's root, which `COMNIVORE_CACHE` moves. It may not exist yet."""
    return Path(os.environ.get("COMNIVORE_CACHE") or user_cache_path("comnivore")).expanduser()
