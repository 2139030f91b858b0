"""Any image model of transformers, through torch: on a GPU, or in fp32 on the CPU."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from comnivore.candidates.devices import GPU_BATCH, gpu, gpu_memory
from comnivore.candidates.extras import require
from comnivore.candidates.hub import Checkpoint
from comnivore.candidates.images.encoders.tower import Intake, Pass, family
from comnivore.candidates.images.picture import Picture
from comnivore.errors import InputError


class TorchTower:
    """Threads prepare pictures side by side, and take turns at the model."""

    def __init__(self, checkpoint: Checkpoint, half: bool) -> None:
        self._torch = torch = require("torch")
        self._family = family(checkpoint)
        self._device = gpu() or "cpu"
        # On a CPU half precision is slow, and batches gain little but change the last digits.
        self._dtype = torch.float16 if half and gpu() else torch.float32
        self._batch_size = GPU_BATCH if gpu() else 1
        with gpu_memory():
            self._model = _load(checkpoint, self._dtype).to(self._device)
        self._intake = Intake.of(checkpoint)
        self._turn = threading.Lock()
        self._kept: Any = None
        self._grid = 1
        if self._family == "dinov2":
            self._grid = self._intake.side // self._model.config.patch_size
            self._model.embeddings.register_forward_hook(self._drop_hidden_patches)

    def run(self, pictures: Sequence[Picture]) -> list[Pass]:
        inputs = [self._prepare(picture) for picture in pictures]
        by_length = defaultdict(list)
        for row, (_, kept) in enumerate(inputs):
            by_length[len(kept)].append(row)
        passes: dict[int, Pass] = {}
        with self._turn, gpu_memory(), self._torch.inference_mode():
            for rows in by_length.values():
                passes.update(zip(rows, self._in_batches([inputs[i] for i in rows]), strict=True))
        return [passes[row] for row in range(len(pictures))]

    def _prepare(self, picture: Picture) -> tuple[Any, Any]:
        """The picture's pixels, and the indices of the tokens to run: the class's and patches'."""
        kept = np.flatnonzero(np.append(True, picture.kept_patches(self._grid)))
        return self._intake.square(picture.image), kept

    def _in_batches(self, inputs: list[tuple[Any, Any]]) -> list[Pass]:
        passes: list[Pass] = []
        while batch := inputs[len(passes) : len(passes) + self._batch_size]:
            try:
                passes += self._forward(*map(np.stack, zip(*batch, strict=True)))
            except self._torch.OutOfMemoryError:
                if len(batch) == 1:
                    raise
                self._batch_size = len(batch) // 2
        return passes

    def _forward(self, pixels: Any, kept: Any) -> list[Pass]:
        def on_device(array: Any) -> Any:
            return self._torch.from_numpy(array).to(self._device)

        self._kept = on_device(kept)
        scaled = (on_device(pixels) - on_device(self._intake.mean)) / on_device(self._intake.std)
        outputs = self._outputs(scaled.permute(0, 3, 1, 2).to(self._dtype))
        arrays = [output.float().cpu().numpy() for output in outputs]
        return [Pass(*fields) for fields in zip(*arrays, strict=True)]

    def _outputs(self, pixels: Any) -> list[Any]:
        """The fields of a `Pass`, for a batch."""
        if hasattr(self._model, "get_image_features"):
            features = self._model.get_image_features(pixel_values=pixels)
            if self._family == "siglip":
                return [features.pooler_output, features.last_hidden_state]
            return [getattr(features, "pooler_output", features)]
        if self._family == "dinov2":
            output = self._model(pixel_values=pixels, output_attentions=True)
            tokens, attention = output.last_hidden_state, output.attentions[-1]
            return [self._class_and_mean(tokens), tokens[:, 1:], attention[:, :, 0, 1:].mean(1)]
        output = self._model(pixel_values=pixels)
        if self._family == "vit":
            return [self._class_and_mean(output.last_hidden_state)]
        for pooled in ("image_embeds", "pooler_output"):
            if output.get(pooled) is not None:
                return [output[pooled].flatten(1)]
        hidden = output.last_hidden_state
        return [hidden.mean((2, 3) if hidden.ndim == 4 else 1)]

    def _class_and_mean(self, tokens: Any) -> Any:
        return self._torch.cat([tokens[:, 0], tokens[:, 1:].mean(1)], dim=1)

    def _drop_hidden_patches(self, module: Any, inputs: Any, tokens: Any) -> Any:
        return tokens.take_along_dim(self._kept[:, :, None], dim=1)


def _load(checkpoint: Checkpoint, dtype: Any) -> Any:
    options: dict[str, Any] = {"dtype": dtype}
    if family(checkpoint) == "dinov2":
        options["attn_implementation"] = "eager"
    projected = "CLIPVisionModelWithProjection"
    loader = projected if projected in checkpoint.config.get("architectures", ()) else "AutoModel"
    model = checkpoint.load(loader, **options)
    if model.main_input_name != "pixel_values" and not hasattr(model, "get_image_features"):
        raise InputError(f"{checkpoint.name} is not a model of images.")
    return model
