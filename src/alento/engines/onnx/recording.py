"""The vocabulary's meaning as ONNX operators."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np

from alento.arrays import Array, Floats
from alento.checkpoints.storage import BLOCK
from alento.checkpoints.weights import Weights
from alento.engines.onnx.graph import MICROSOFT, Graph
from alento.engines.onnx.session import IS_FIRST, IS_LAST, STATE_PREFIX
from alento.engines.quantise import Blocks, blocks_of, quantise
from alento.nn.ops import LEAKY_SLOPE, Activation, Network, Value
from alento.nn.transformer import fuse

END = np.iinfo(np.int64).max
_INT8_ACTIVATIONS = 4  # MatMulNBits' accuracy level that quantises its input in blocks too


def record_network(network: Network, folder: Path, int8: bool) -> None:
    graph = Graph(folder)
    inputs = {}
    for name, width in network.inputs.items():
        graph.input(name, [None, width]) if width else graph.input(name, [None], np.int64)
        inputs[name] = Recorded(graph, name, width or 0, int8)
    result = network.forward(network.weights, **inputs)
    assert isinstance(result, Recorded)
    graph.output(result.name, first=True)
    graph.save()


@dataclass(frozen=True)
class Recorded(Value):
    graph: Graph
    name: str
    width: int
    int8: bool

    def op(self, kind: str, *inputs: "Recorded | str | Array | list[int] | None", **attributes: Any) -> Self:
        """An operator that takes this value first, and keeps its width."""
        others = [x.name if isinstance(x, Recorded) else x for x in inputs]
        return replace(self, name=self.graph.op(kind, self.name, *others, **attributes))

    def __add__(self, other: Self | Floats | float) -> Self:
        return self._arithmetic("Add", other)

    def __sub__(self, other: Self | Floats | float) -> Self:
        return self._arithmetic("Sub", other)

    def __mul__(self, other: Self | Floats | float) -> Self:
        return self._arithmetic("Mul", other)

    def __truediv__(self, other: Self | Floats | float) -> Self:
        return self._arithmetic("Div", other)

    def __getitem__(self, index: slice | tuple[slice, slice]) -> Self:
        rows, channels = index if isinstance(index, tuple) else (index, slice(None))
        starts = [part.start or 0 for part in (rows, channels)]
        stops = [END if part.stop is None else part.stop for part in (rows, channels)]
        return replace(self.op("Slice", starts, stops), width=len(range(self.width)[channels]))

    def rows(self, numbers: Self) -> Self:
        return self.op("Gather", numbers)

    def beside(self, *others: Self) -> Self:
        return replace(self.op("Concat", *others, axis=1), width=sum(x.width for x in (self, *others)))

    def pad(self, before: int, after: int) -> Self:
        return self.op("Pad", [before, 0, after, 0])

    def in_context(self, before: int, after: int) -> Self:
        if before + after == 0:
            return self
        graph = self.graph

        def zeros(rows: int, flag: str) -> str:
            count = graph.op("Mul", graph.input(flag, [1], np.int64), [rows])
            return graph.op("Slice", np.zeros((rows, self.width), np.float32), [0], count)

        past = graph.input(f"{STATE_PREFIX}{self.name}.{before}.{after}", [None, self.width])
        name = graph.op("Concat", zeros(before, IS_FIRST), past, self.name, zeros(after, IS_LAST), axis=0)
        joined = replace(self, name=name)
        graph.update(past, joined[-(before + after) :].name)
        return joined

    def project(self, *maps: Weights) -> Self:
        """Linear maps whose outputs stand side by side."""
        return self.affine(*fuse(maps), blocks_of(maps) if self.int8 else None)

    def affine(self, weight: Floats, bias: Floats | None = None, blocks: Blocks | None = None) -> Self:
        outputs, inputs = weight.shape
        if self.int8:
            codes, scales = blocks or quantise(weight)
            y = self.op(
                "MatMulNBits",
                codes.view(np.uint8) ^ 0x80,  # the operator's zero is 128
                scales.astype(np.float32),
                *([] if bias is None else [None, None, bias]),
                domain=MICROSOFT,
                K=inputs,
                N=outputs,
                bits=8,
                block_size=BLOCK,
                accuracy_level=_INT8_ACTIVATIONS,
            )
        else:
            y = self.op("Gemm", weight, bias, transB=1)
        return replace(y, width=outputs)

    def convolve(self, weight: Floats, bias: Floats | None, stride: int, dilation: int, groups: int) -> Self:
        outputs, _, kernel = weight.shape
        if stride == dilation == groups == 1:  # a linear map of each window, which int8 can run
            first, *rest = (self[tap : tap + 1 - kernel or None] for tap in range(kernel))
            return first.beside(*rest).affine(weight.transpose(0, 2, 1).reshape(outputs, -1), bias)
        # ONNX Runtime's fast convolutions are the two-dimensional ones, so this is an image one row high.
        image = self.op("Reshape", [1, 1, -1, self.width]).op("Transpose", perm=[0, 3, 1, 2])
        y = image.op("Conv", weight[:, :, None], bias, strides=[1, stride], dilations=[1, dilation], group=groups)
        return replace(y.op("Transpose", perm=[0, 2, 3, 1]).op("Reshape", [-1, outputs]), width=outputs)

    def normalise(
        self, kind: Literal["layer", "rms"], gain: Floats | str, bias: Floats | str | None, eps: float
    ) -> Self:
        if kind == "rms":
            return self.op("RMSNormalization", gain, epsilon=eps)
        # With no bias, ONNX Runtime 1.32 crashes while it optimises the graph.
        return self.op(
            "LayerNormalization", gain, np.zeros(self.width, np.float32) if bias is None else bias, epsilon=eps
        )

    def attend(self, keys: Self, values: Self, heads: int) -> Self:
        q, k, v = (x.op("Unsqueeze", [0]) for x in (self, keys, values))
        return q.op("MultiHeadAttention", k, v, domain=MICROSOFT, num_heads=heads).op("Squeeze", [0])

    def activate(self, kind: Activation) -> Self:
        match kind:
            case "gelu":
                return self.op("Gelu")
            case "gelu_tanh":
                return self.op("FastGelu", domain=MICROSOFT)
            case "leaky_relu":
                return self.op("LeakyRelu", alpha=LEAKY_SLOPE)
            case "mish":  # x tanh(softplus x), with one sigmoid in place of ONNX Runtime's slow Softplus
                falling = (self * -1.0).op("Sigmoid")
                square = falling * falling
                return (self - self * square) / (square + 1.0)
            case "sigmoid":
                return self.op("Sigmoid")
            case "silu":
                return self * self.op("Sigmoid")
            case "tanh":
                return self.op("Tanh")

    def softmax(self, axis: int) -> Self:
        return self.op("Softmax", axis=axis)

    def mean(self, *axes: int) -> Self:
        return replace(self.op("ReduceMean", list(axes)), width=1 if 1 in axes else self.width)

    def sqrt(self, floor: float = 0.0) -> Self:
        return self._arithmetic("Max", floor).op("Sqrt")

    def _arithmetic(self, kind: str, other: "Recorded | Floats | float") -> Self:
        if isinstance(other, Recorded):
            return replace(self.op(kind, other), width=max(self.width, other.width))
        return self.op(kind, np.asarray(other, np.float32))
