"""The two ways to run a pretrained model: as an int8 graph on a CPU, or through torch."""

import threading
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from comnivore.arrays import Floats
from comnivore.encoders.devices import GPU_BATCH, gpu, gpu_memory
from comnivore.encoders.int8.runtime import session
from comnivore.extras import require

Feed: TypeAlias = Mapping[str, NDArray[Any]]
"""A network's inputs for one row, by name."""


class Int8Network:
    """One row a call, so that a vector is the same alone as in any batch."""

    def __init__(self, identity: str, convert: Callable[[], bytes]) -> None:
        self._session = session(identity, convert)

    def run(self, feeds: Sequence[Feed]) -> list[list[Floats]]:
        """The outputs for each row."""
        return [[output[0] for output in self._session.run(None, feed)] for feed in feeds]


class TorchNetwork:
    """Any model of transformers. Threads prepare rows side by side, and take turns at it."""

    def __init__(
        self, load: Callable[[Any], Any], forward: Callable[..., list[Any]], half: bool = False
    ) -> None:
        """`load` takes a dtype. `forward` takes the model, and a batch of each input by name."""
        self._torch = torch = require("torch")
        self._forward = forward
        # On a CPU half precision is slow, and batches gain little but change the last digits.
        self._batch_size = GPU_BATCH if gpu() else 1
        with gpu_memory():
            self._model = load(torch.float16 if half and gpu() else torch.float32).to(
                gpu() or "cpu"
            )
        self._turn = threading.Lock()

    def run(self, feeds: Sequence[Feed]) -> list[list[Floats]]:
        """The outputs for each row."""
        by_shape = defaultdict(list)
        for row, feed in enumerate(feeds):
            by_shape[tuple(array.shape for array in feed.values())].append(row)
        outputs: dict[int, list[Floats]] = {}
        with self._turn, gpu_memory(), self._torch.inference_mode():
            for rows in by_shape.values():
                outputs.update(zip(rows, self._in_batches([feeds[i] for i in rows]), strict=True))
        return [outputs[row] for row in range(len(feeds))]

    def _in_batches(self, feeds: list[Feed]) -> list[list[Floats]]:
        outputs: list[list[Floats]] = []
        while batch := feeds[len(outputs) : len(outputs) + self._batch_size]:
            try:
                outputs += self._run_batch(batch)
            except self._torch.OutOfMemoryError:
                if len(batch) == 1:
                    raise
                self._batch_size = len(batch) // 2
        return outputs

    def _run_batch(self, batch: list[Feed]) -> list[list[Floats]]:
        stacked = {name: np.stack([feed[name] for feed in batch]) for name in batch[0]}
        tensors = {k: self._torch.from_numpy(v).to(self._model.device) for k, v in stacked.items()}
        arrays = [each.float().cpu().numpy() for each in self._forward(self._model, **tensors)]
        return [list(row) for row in zip(*arrays, strict=True)]
