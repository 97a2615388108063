"""The operations on plain numpy arrays, for one whole sequence.

It runs the light work around the engines' networks, and it is the reference that the engines are tested against.
It never calls BLAS, whose threads would go on spinning beside the engine's.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from alento.arrays import Array, Floats
from alento.audio.spectra import stft
from alento.checkpoints.weights import Weights
from alento.nn.ops import LEAKY_SLOPE, Axis, Binary, Unary, Value

_AXES = {"time": 0, "channels": 1}
_BINARY = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "min": np.minimum,
    "max": np.maximum,
}
_ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "gelu": lambda x: x * (1 + np.vectorize(math.erf, "f")(x / math.sqrt(2))) / 2,
    "gelu_tanh": lambda x: x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))) / 2,
    "leaky_relu": lambda x: np.maximum(x, LEAKY_SLOPE * x),
    "mish": lambda x: x * np.tanh(np.logaddexp(0, x)),
    "sigmoid": lambda x: (1 + np.tanh(x / 2)) / 2,
    "silu": lambda x: x * (1 + np.tanh(x / 2)) / 2,
}


def evaluate(function: Callable[..., Value], *arrays: Array) -> Floats:
    """Call a function of values on arrays, each [time, channels] or [time] of indices."""
    return array_of(function(*map(ArrayValue, arrays)))


def array_of(value: Value) -> Floats:
    assert isinstance(value, ArrayValue)
    return value.array


@dataclass(frozen=True)
class ArrayValue(Value):
    array: Array

    def combine(self, kind: Binary, other: Self | Floats | float) -> Self:
        operand = other.array if isinstance(other, ArrayValue) else np.asarray(other, np.float32)
        return self._with(_BINARY[kind](self.array, operand))

    def apply(self, kind: Unary) -> Self:
        return self._with((_ACTIVATIONS.get(kind) or getattr(np, kind))(self.array))

    def constant(self, array: Floats) -> Self:
        return self._with(array)

    def embed(self, table: Weights | Floats) -> Self:
        return self._with(table.read(self.array) if isinstance(table, Weights) else table[self.array])

    def slice(self, axis: Axis, start: int, stop: int | None) -> Self:
        return self._with(self.array[start:stop] if axis == "time" else self.array[:, start:stop])

    def gather(self, indices: Self) -> Self:
        return self._with(self.array[indices.array])

    def concat(self, *others: Self, axis: Axis = "channels") -> Self:
        return self._with(np.concatenate([x.array for x in (self, *others)], _AXES[axis]))

    def pad(self, before: int, after: int) -> Self:
        return self._with(np.pad(self.array, ((before, after), (0, 0))))

    def with_streaming_context(self, before: int, after: int) -> Self:
        return self.pad(before, after)

    def affine(self, weight: Floats, bias: Floats | None = None) -> Self:
        y = self._with(np.einsum("ti,oi->to", self.array, weight))
        return y if bias is None else y + bias

    def convolve(self, weight: Floats, bias: Floats | None, stride: int, dilation: int, groups: int) -> Self:
        windows = sliding_window_view(self.array, dilation * (weight.shape[-1] - 1) + 1, 0)[::stride, :, ::dilation]
        grouped = windows.reshape(len(windows), groups, *weight.shape[1:])
        sums = np.einsum("tgik,goik->tgo", grouped, weight.reshape(groups, -1, *weight.shape[1:]))
        y = self._with(sums.reshape(len(sums), -1))
        return y if bias is None else y + bias

    def normalise(self, kind: Literal["layer", "rms"], gain: Floats, bias: Floats | None, eps: float) -> Self:
        x = self.array - self.array.mean(1, keepdims=True) if kind == "layer" else self.array
        y = self._with(x / np.sqrt(np.square(x).mean(1, keepdims=True) + eps) * gain)
        return y if bias is None else y + bias

    def attend(self, keys: Self, values: Self, heads: int) -> Self:
        q, k, v = (x.array.reshape(len(x.array), heads, -1) for x in (self, keys, values))
        scores = np.einsum("qhd,khd->hqk", q, k) / math.sqrt(q.shape[-1])
        weights = np.exp(scores - np.logaddexp.reduce(scores, -1, keepdims=True))
        return self._with(np.einsum("hqk,khd->qhd", weights, v).reshape(len(q), -1))

    def reduce(self, kind: Literal["mean", "max"], axis: Axis) -> Self:
        return self._with(getattr(self.array, kind)(_AXES[axis], keepdims=True))

    def power_spectrogram(self, window: Floats, n_fft: int, hop: int) -> Self:
        return self._with(np.abs(stft(self.array[:, 0], window, n_fft, hop)) ** 2)

    def irfft(self, size: int) -> Self:
        real, imaginary = np.split(self.array, 2, axis=1)
        return self._with(np.fft.irfft(real + 1j * imaginary, size))

    def _with(self, array: Array) -> Self:
        return replace(self, array=array)
