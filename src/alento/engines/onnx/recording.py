"""The operations as ONNX operators. A graph takes one sequence, so its tensors are [time, channels]."""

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
from alento.nn.ops import LEAKY_SLOPE, Axis, Binary, Network, Unary, Value, shifts
from alento.nn.transformer import fuse

END = np.iinfo(np.int64).max
_AXES = {"time": 0, "channels": 1}
_INT8_ACTIVATIONS = 4  # MatMulNBits' accuracy level that quantises its input in blocks too


def record_network(network: Network, folder: Path, int8: bool) -> None:
    graph = Graph(folder)
    inputs = {}
    for name, width in network.inputs.items():
        graph.input(name, [None, width]) if width else graph.input(name, [None], np.int64)
        inputs[name] = Recorded(graph, name, width or 0, int8)
    graph.output(recorded(network.forward(network.weights, **inputs)).name, first=True)
    graph.save()


def recorded(value: Value) -> "Recorded":
    """What a function of recorded values has returned."""
    assert isinstance(value, Recorded)
    return value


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

    def combine(self, kind: Binary, other: Self | Floats | float) -> Self:
        operand = other if isinstance(other, Recorded) else np.asarray(other, np.float32)
        width = operand.width if isinstance(operand, Recorded) else operand.size
        return replace(self.op(kind.capitalize(), operand), width=max(self.width, width))

    def constant(self, array: Floats) -> Self:
        return replace(self, name=self.graph.op("Identity", array), width=array.shape[1])

    def embed(self, table: Weights | Floats) -> Self:
        rows = table.read() if isinstance(table, Weights) else table
        return replace(self, name=self.graph.op("Gather", rows, self.name), width=rows.shape[1])

    def slice(self, axis: Axis, start: int, stop: int | None) -> Self:
        width = len(range(self.width)[start:stop]) if axis == "channels" else self.width
        return replace(self.op("Slice", [start], [END if stop is None else stop], [_AXES[axis]]), width=width)

    def gather(self, indices: Self) -> Self:
        return self.op("Gather", indices)

    def concat(self, *others: Self, axis: Axis = "channels") -> Self:
        width = sum(x.width for x in (self, *others)) if axis == "channels" else self.width
        return replace(self.op("Concat", *others, axis=_AXES[axis]), width=width)

    def pad(self, before: int, after: int) -> Self:
        return self.op("Pad", [before, 0, after, 0])

    def with_streaming_context(self, before: int, after: int) -> Self:
        if before + after == 0:
            return self
        graph = self.graph

        def zeros(rows: int, flag: str) -> str:
            count = graph.op("Mul", graph.input(flag, [1], np.int64), [rows])
            return graph.op("Slice", np.zeros((rows, self.width), np.float32), [0], count)

        past = graph.input(f"{STATE_PREFIX}{self.name}.{before}.{after}", [None, self.width])
        name = graph.op("Concat", zeros(before, IS_FIRST), past, self.name, zeros(after, IS_LAST), axis=0)
        joined = replace(self, name=name)
        graph.update(past, joined[:, -(before + after) :].name)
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
            first, *rest = shifts(self, kernel)
            return first.concat(*rest).affine(weight.transpose(0, 2, 1).reshape(outputs, -1), bias)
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

    def apply(self, kind: Unary) -> Self:
        match kind:
            case "gelu_tanh":
                return self.op("FastGelu", domain=MICROSOFT)
            case "leaky_relu":
                return self.op("LeakyRelu", alpha=LEAKY_SLOPE)
            case "mish":  # x tanh(softplus x), with one sigmoid in place of ONNX Runtime's slow Softplus
                falling = (self * -1.0).op("Sigmoid")
                square = falling * falling
                return (self - self * square) / (square + 1.0)
            case "silu":
                return self * self.op("Sigmoid")
            case _:
                return self.op(kind.capitalize())

    def reduce(self, kind: Literal["mean", "max"], axis: Axis) -> Self:
        reduced = self.op(f"Reduce{kind.capitalize()}", [_AXES[axis]])
        return replace(reduced, width=1 if axis == "channels" else self.width)

    def power_spectrogram(self, window: Floats, n_fft: int, hop: int) -> Self:
        bins, margin = n_fft // 2 + 1, n_fft - len(window)
        kernels = self.graph.op("Mul", self._waves(n_fft), np.pad(window, (margin // 2, margin - margin // 2)))
        parts = self.op("Pad", [n_fft // 2, 0, n_fft // 2, 0], mode="reflect").correlate(kernels, 2 * bins, hop)
        squares = parts * parts
        return squares[..., :bins] + squares[..., bins:]

    def irfft(self, size: int) -> Self:
        weights = np.full(size // 2 + 1, 2 / size, np.float32)
        weights[[0, -1]] /= 2  # the other bins stand for their mirror images too
        return replace((self * np.concatenate([weights, -weights])).op("MatMul", self._waves(size)), width=size)

    def correlate(self, kernels: str, count: int, hop: int) -> Self:
        """Of a signal one channel wide: [windows, count], from `kernels` of [count, size]."""
        y = self.op("Reshape", [1, 1, -1]).op("Conv", self.graph.op("Unsqueeze", kernels, [1]), strides=[hop])
        return replace(y.op("Squeeze", [0]).op("Transpose"), width=count)

    def _waves(self, size: int) -> str:
        """[2 * bins, size]: cosines, then sines. They are made from one period on loading, which saves 4 MB."""
        op = self.graph.op
        at = op("Mod", op("Mul", np.arange(size // 2 + 1)[:, None], np.arange(size)), [size])
        periods = (wave(2 * np.pi * np.arange(size) / size).astype(np.float32) for wave in (np.cos, np.sin))
        return op("Concat", *(op("Gather", period, at) for period in periods), axis=0)
