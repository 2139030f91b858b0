"""Pretrained models, from a local folder or the Hugging Face Hub.

The Hub is asked only for a file that is not on the disk yet, and only at a pinned revision.
"""

import hashlib
import json
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file

from comnivore.errors import InputError
from comnivore.extras import require

CONFIG = "config.json"
WEIGHTS = "model.safetensors"
# In order of preference: a pickle is fetched only for a model that has nothing else.
_WEIGHT_FILES = (WEIGHTS, f"{WEIGHTS}.index.json", "pytorch_model.bin")
_HASHED_SUFFIXES = (".json", ".safetensors", ".bin")
_SAFE_LOADING = {"local_files_only": True, "trust_remote_code": False, "weights_only": True}


@dataclass(frozen=True)
class Checkpoint:
    """One revision of a model. `name` is its name on the Hub, or its folder's absolute path."""

    name: str
    revision: str
    folder: Path

    @property
    def is_local(self) -> bool:
        return Path(self.name).is_absolute()

    @cached_property
    def config(self) -> dict[str, Any]:
        return self.settings(CONFIG)

    @property
    def family(self) -> str:
        """The architecture, such as "dinov2" or "siglip", with or without a half for texts."""
        return str(self.config.get("model_type")).removesuffix("_vision_model")

    @property
    def reads_images(self) -> bool:
        return not {"num_channels", "image_size", "vision_config"}.isdisjoint(self.config)

    @property
    def reads_texts(self) -> bool:
        return "text_config" in self.config or not self.reads_images

    def tokenizer(self) -> Any:
        return require("tokenizers").Tokenizer.from_file(str(self.file("tokenizer.json")))

    def optional_file(self, filename: str) -> Path | None:
        """The file, downloaded if need be, or None if the model has none of that name."""
        path = self.folder / filename
        if path.is_file():
            return path
        return None if self.is_local else _hub_file(self.name, filename, self.revision)

    def file(self, filename: str) -> Path:
        """The file, downloaded if need be."""
        if path := self.optional_file(filename):
            return path
        raise InputError(f"The model {self.name} has no {filename}.")

    def settings(self, filename: str) -> dict[str, Any]:
        """The content of one of the model's JSON files."""
        try:
            return dict(json.loads(self.file(filename).read_bytes()))
        except json.JSONDecodeError as error:
            raise InputError(f"The {filename} of {self.name} is damaged: {error}.") from None

    def weights(self) -> dict[str, NDArray[Any]]:
        """The arrays in model.safetensors, by name."""
        try:
            return load_file(self.file(WEIGHTS))
        except SafetensorError as error:
            raise InputError(f"The weights of {self.name} are damaged: {error}.") from None

    def load(self, auto_class: str, **options: Any) -> Any:
        """The model through a class of transformers, such as "AutoModel", ready to run."""
        require("torch")
        transformers = require("transformers")
        self._fetch_weights()
        try:
            with _quiet(transformers.logging):
                model, report = getattr(transformers, auto_class).from_pretrained(
                    self.folder, **_SAFE_LOADING, output_loading_info=True, **options
                )
        except (OSError, ValueError, RuntimeError, ImportError, SafetensorError) as error:
            raise InputError(f"{self.name} cannot be loaded: {_one_line(error)}") from None
        # Missing weights would be drawn at random. Classifiers lack a pooler, which goes unused.
        if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
            raise InputError(f"{self.name} cannot be loaded: it has no weights for {missing[0]}.")
        return model.eval()

    def _fetch_weights(self) -> None:
        found = next(filter(self.optional_file, _WEIGHT_FILES), None)
        if found is None:
            raise InputError(f"The model {self.name} has no {WEIGHTS}.")
        if found.endswith(".json"):
            for shard in set(self.settings(found)["weight_map"].values()):
                self.file(shard)


def find_checkpoint(name: str | Path, revision: str | None = None) -> Checkpoint:
    """The model in the folder `name`, or of that name on the Hub; at `revision` if one is given."""
    folder = Path(name).expanduser()
    # A name that was recorded with a revision is a folder only if it is absolute.
    if folder.is_absolute() or (not revision and (folder.exists() or str(name).startswith("."))):
        return _local_checkpoint(folder.resolve(), revision)
    config = _hub_file(str(name), CONFIG, revision)
    if config is None:
        raise InputError(f"{name} is neither a folder nor a model that Hugging Face offers.")
    return Checkpoint(str(name), config.parent.name, config.parent)


def _local_checkpoint(folder: Path, revision: str | None) -> Checkpoint:
    if revision and not folder.exists():
        raise InputError(
            f"The model was fitted with the encoder in {folder}, which is not there now. "
            "Put it back, or pass its new folder to comnivore.load in `supplied`."
        )
    if not (folder / CONFIG).is_file():
        raise InputError(f"{folder} is not a model's folder: there is no {CONFIG} in it.")
    files = sorted(path for path in folder.iterdir() if path.suffix in _HASHED_SUFFIXES)
    digests = "".join(_digest(path, path.stat().st_ctime_ns) for path in files)
    found = hashlib.sha256(digests.encode()).hexdigest()[:40]
    if revision not in (None, found):
        raise InputError(f"The encoder in {folder} has changed since the model was fitted.")
    return Checkpoint(str(folder), found, folder)


@lru_cache
def _digest(path: Path, changed_at: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _hub_file(name: str, filename: str, revision: str | None) -> Path | None:
    hub = require("huggingface_hub")
    try:
        known = hub.try_to_load_from_cache(name, filename, revision=revision)
        if known is None:
            return Path(hub.hf_hub_download(name, filename, revision=revision))
    except (OSError, ValueError) as error:
        if _is_not_found(error):
            return None
        raise InputError(
            f"{name} is not a folder, and its {filename} could not be downloaded from "
            f"Hugging Face: {_one_line(error.__cause__ or error)}"
        ) from None
    # Anything but a path is the cache's record that there is no such file.
    return Path(known) if isinstance(known, str) else None


def _is_not_found(error: Exception) -> bool:
    """The Hub's own 404 is raised as it is, and a mirror's as the cause of another error."""
    responses = (getattr(each, "response", None) for each in (error, error.__cause__))
    return any(getattr(response, "status_code", None) == 404 for response in responses)


@contextmanager
def _quiet(logging: Any) -> Iterator[None]:
    """Hold back the progress bar and the table of weights that transformers prints as it loads."""
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()


def _one_line(error: BaseException) -> str:
    return textwrap.shorten(str(error), 240, placeholder=" ...")
