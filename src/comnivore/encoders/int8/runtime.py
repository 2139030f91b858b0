"""Running a graph, which is converted once and then kept in the cache."""

import hashlib
import os
import zlib
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from comnivore.encoders.cache import unusable_cache
from comnivore.encoders.int8.graph import Affine, Graph
from comnivore.extras import require
from comnivore.storage.cache_folder import cache_folder
from comnivore.storage.files import write_atomically

_TRIAL_WIDTH = 64


def session(key: str, build: Callable[[], bytes]) -> Any:
    """A single-threaded ONNX Runtime session, which any number of threads may run at once.

    `key` spells out all that the graph depends on. `build` is called if the cache lacks it.
    """
    return start(_converted(key, build))


def start(model: bytes) -> Any:
    """A session for a graph that is not kept."""
    return _start(model, _overflows())


def _converted(key: str, build: Callable[[], bytes]) -> bytes:
    folder = cache_folder() / "encoders"
    stem = hashlib.sha256(key.encode()).hexdigest()[:32]
    try:
        for path in folder.glob(f"{stem}-*.onnx"):
            model = path.read_bytes()
            if path.name == _file_name(stem, model):
                return model
        model = build()
        with write_atomically(folder / _file_name(stem, model)) as partial:
            partial.write_bytes(model)
    except OSError as error:
        raise unusable_cache(error) from None
    return model


def _file_name(stem: str, model: bytes) -> str:
    """The name holds a checksum, so that a damaged file is converted again."""
    return f"{stem}-{zlib.crc32(model):08x}.onnx"


def _start(model: bytes, avoid_overflow: bool) -> Any:
    # The official builds report usage over the network unless this is set before they load.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    runtime = require("onnxruntime")
    runtime.disable_telemetry_events()
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1
    # Token counts vary from call to call, so memory cannot be planned ahead.
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.x64quantprecision", str(int(avoid_overflow)))
    return runtime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


@cache
def _overflows() -> bool:
    """Whether this processor sums int8 products in 16 bits, as x86 does without VNNI.

    Avoiding that costs much of the speed, so it is done only where a trial sum comes out wrong.
    """
    ones = np.ones((_TRIAL_WIDTH, _TRIAL_WIDTH), np.float32)

    def build() -> bytes:
        graph = Graph()
        x = graph.input("x", np.float32, ones.shape)
        return graph.serialise([graph.linear(x, Affine(ones, 0 * ones[0]))])

    (sums,) = _start(_converted("overflow trial", build), False).run(None, {"x": ones})
    return not np.allclose(sums, _TRIAL_WIDTH, rtol=0.01)
