"""A builder of ONNX graphs whose matrix products run in int8."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from comnivore.extras import require

_FUSED = "com.microsoft"
ACTIVATIONS = {
    "gelu": "Gelu",
    "gelu_new": "FastGelu",
    "gelu_pytorch_tanh": "FastGelu",
    "quick_gelu": "QuickGelu",
}
# None of those activations goes below minus this.
_ACTIVATION_FLOOR = np.array([0.2], np.float32)


class Affine(NamedTuple):
    """A linear layer's weight, of shape (out, in), or a layer norm's scale; and its bias."""

    weight: NDArray[np.float32]
    bias: NDArray[np.float32]

    @classmethod
    def read(cls, weights: Mapping[str, NDArray[Any]], name: str) -> "Affine":
        """The checkpoint's layer `name`. One without a bias gets zeros."""
        weight = weights[f"{name}.weight"]
        bias = weights.get(f"{name}.bias", np.zeros(len(weight)))
        return cls(np.asarray(weight, np.float32), np.asarray(bias, np.float32))


class Graph:
    """A graph under construction. Its methods take and return the names of tensors.

    Activations are quantised as the graph runs, on a scale set by the whole tensor. So a graph
    must be given one input at a time, shaped (1, tokens, width), or rows would affect each other.
    """

    def __init__(self, peaks: Sequence[NDArray[np.float32]] = ()) -> None:
        self.balanced: list[str] = []
        self._peaks = peaks
        self._onnx = require("onnx")
        self._inputs: list[Any] = []
        self._constants: list[Any] = []
        self._nodes: list[Any] = []

    def input(self, name: str, dtype: DTypeLike, shape: Sequence[int | str]) -> str:
        """Declare an input. A string in `shape` is a length that varies."""
        kind = self._onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(self._onnx.helper.make_tensor_value_info(name, kind, shape))
        return name

    def constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(self._onnx.numpy_helper.from_array(array, name))
        return name

    def op(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Apply an operator of ONNX opset 17. An empty string skips an optional input."""
        names = [item if isinstance(item, str) else self.constant(item) for item in inputs]
        output = f"tensor{len(self._nodes)}"
        self._nodes.append(self._onnx.helper.make_node(kind, names, [output], **attributes))
        return output

    def reshape(self, x: str, *shape: int) -> str:
        return self.op("Reshape", x, np.array(shape, np.int64))

    def slice(self, x: str, start: int, stop: int | None, axis: int) -> str:
        bounds = (start, np.iinfo(np.int64).max if stop is None else stop, axis)
        return self.op("Slice", x, *(np.array([bound], np.int64) for bound in bounds))

    def linear(self, x: str, layer: Affine) -> str:
        """`x @ weight.T + bias`, with the weights of each output on an int8 scale of their own."""
        return self._product(x, layer.weight, layer.bias)

    def layer_norm(self, x: str, norm: Affine, epsilon: float) -> str:
        return self.op("LayerNormalization", x, *norm, epsilon=epsilon)

    def balance(self, x: str, norm: Affine, epsilon: float, layer: Affine) -> tuple[str, Affine]:
        """A layer norm's output and the layer that reads it, rescaled to quantise well.

        A few channels are far larger than the rest. Given `peaks`, each channel's largest value
        in each of `balanced`, half of that imbalance moves into the weights (SmoothQuant).
        """
        if self._peaks:
            peaks = np.maximum(self._peaks[len(self.balanced)], 1e-3)
            shift = np.sqrt(peaks / np.maximum(np.abs(layer.weight).max(axis=0), 1e-5))
            norm = Affine(norm.weight / shift, norm.bias / shift)
            layer = Affine(layer.weight * shift, layer.bias)
        self.balanced.append(self.layer_norm(x, norm, epsilon))
        return self.balanced[-1], layer

    def attention(self, query: str, key: str, value: str, heads: int, causal: bool = False) -> str:
        options = {"num_heads": heads, "unidirectional": int(causal)}
        return self.op("MultiHeadAttention", query, key, value, domain=_FUSED, **options)

    def feed_forward(self, x: str, first: Affine, second: Affine, activation: str) -> str:
        """Two linear layers with one of `ACTIVATIONS` between them."""
        hidden = self.op(ACTIVATIONS[activation], self.linear(x, first), domain=_FUSED)
        # A few tokens have huge activations here, which would leave the rest no levels.
        # Scaling each token by its own largest value prevents that.
        largest = self.op("Add", self.op("ReduceMax", hidden, axes=[-1]), _ACTIVATION_FLOOR)
        product = self._product(self.op("Div", hidden, largest), second.weight, "")
        return self.op("Add", self.op("Mul", product, largest), second.bias)

    def serialise(self, outputs: Sequence[str]) -> bytes:
        """The finished model, which returns these float tensors."""
        helper, float32 = self._onnx.helper, self._onnx.TensorProto.FLOAT
        results = [helper.make_tensor_value_info(name, float32, None) for name in outputs]
        graph = helper.make_graph(self._nodes, "encoder", self._inputs, results, self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=8)
        return bytes(model.SerializeToString())

    def _product(self, x: str, weight: NDArray[np.float32], bias: str | NDArray[Any]) -> str:
        scale = np.abs(weight).max(axis=1) / 127 + np.float32(1e-12)
        levels = np.round(weight.T / scale).astype(np.int8)
        return self.op("DynamicQuantizeMatMul", x, levels, scale, "", bias, domain=_FUSED)
