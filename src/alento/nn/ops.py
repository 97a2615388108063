"""The operations that networks are written in. Each engine implements them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import EllipsisType
from typing import Literal, Self, TypeAlias, TypeVar

import numpy as np

from alento.arrays import Floats
from alento.checkpoints.weights import Weights

Unary: TypeAlias = Literal[
    "cos", "exp", "gelu", "gelu_tanh", "leaky_relu", "log", "mish", "sigmoid", "silu", "sin", "sqrt", "tanh"
]
Binary: TypeAlias = Literal["add", "sub", "mul", "div", "min", "max"]
Axis: TypeAlias = Literal["time", "channels"]

LEAKY_SLOPE = 0.1


class Value(ABC):
    """A batch of sequences, [batch, time, channels] or [batch, time] of indices, each with its own length.

    No operation mixes two sequences or looks past a sequence's end, so a network needs no masks of its own. The
    `torch` engine pads the batch and carries the lengths. The CPU engines take the sequences one at a time.
    In arithmetic, a value of one step or of one channel is broadcast, and an array holds a number for each channel.
    """

    def __add__(self, other: Self | Floats | float) -> Self:
        return self.combine("add", other)

    def __sub__(self, other: Self | Floats | float) -> Self:
        return self.combine("sub", other)

    def __mul__(self, other: Self | Floats | float) -> Self:
        return self.combine("mul", other)

    def __truediv__(self, other: Self | Floats | float) -> Self:
        return self.combine("div", other)

    def __getitem__(self, index: tuple[slice | EllipsisType, slice]) -> Self:
        """`x[:, a:b]` slices time, where a negative `b` counts from each sequence's end. `x[..., a:b]` channels."""
        return self.slice("channels" if index[0] is Ellipsis else "time", index[1].start or 0, index[1].stop)

    @abstractmethod
    def combine(self, kind: Binary, other: Self | Floats | float) -> Self: ...

    @abstractmethod
    def apply(self, kind: Unary) -> Self: ...

    @abstractmethod
    def constant(self, array: Floats) -> Self:
        """A value on the same engine, in which every sequence is this [time, channels] array."""

    @abstractmethod
    def embed(self, table: Weights | Floats) -> Self:
        """Of indices: those rows of a [count, channels] table."""

    @abstractmethod
    def slice(self, axis: Axis, start: int, stop: int | None) -> Self: ...

    @abstractmethod
    def gather(self, indices: Self) -> Self:
        """From each sequence, the steps that its `indices` name."""

    @abstractmethod
    def concat(self, *others: Self, axis: Axis = "channels") -> Self: ...

    @abstractmethod
    def pad(self, before: int, after: int) -> Self:
        """Add steps of zeros."""

    @abstractmethod
    def with_streaming_context(self, before: int, after: int) -> Self:
        """`pad` for a signal that may come in chunks: zeros at its two ends, and its own steps between chunks.

        The last `before + after` steps are the layer's state, and open the next chunk. So a window of
        `before + after + 1` steps slides over the chunks just as it would over the whole, `after` steps late.
        """

    @abstractmethod
    def affine(self, weight: Floats, bias: Floats | None = None) -> Self:
        """`x @ weight.T + bias`, at the network's precision."""

    @abstractmethod
    def convolve(self, weight: Floats, bias: Floats | None, stride: int, dilation: int, groups: int) -> Self:
        """Along time, with no padding. `weight` is [outputs, inputs / groups, kernel]."""

    @abstractmethod
    def normalise(self, kind: Literal["layer", "rms"], gain: Floats, bias: Floats | None, eps: float) -> Self:
        """Each step by itself."""

    @abstractmethod
    def attend(self, keys: Self, values: Self, heads: int) -> Self:
        """Multi-head attention of these queries over all of their sequence's keys."""

    @abstractmethod
    def reduce(self, kind: Literal["mean", "max"], axis: Axis) -> Self:
        """The axis stays, with length 1."""

    @abstractmethod
    def power_spectrogram(self, window: Floats, n_fft: int, hop: int) -> Self:
        """From one channel of samples to [batch, 1 + time // hop, n_fft / 2 + 1], with the edges reflected."""

    def irfft(self, size: int) -> Self:
        """From each step's real parts followed by its imaginary parts, `size + 2` channels, to `size` samples."""
        bins = np.eye(size // 2 + 1)
        return self.affine(np.fft.irfft(np.concatenate([bins, 1j * bins]), size).T.astype(np.float32))


@dataclass(frozen=True)
class Network:
    """A pure function `forward(weights, **values)`, and the width of each value (None: indices).

    An engine may hand `forward` its own copy of the weights, whose arrays are then its own tensors. So do to a
    weight only what numpy and PyTorch spell alike: indexing, `reshape`, `sum`, arithmetic and `@`.
    """

    name: str
    forward: Callable[..., Value]
    weights: Weights
    inputs: Mapping[str, int | None]


def projection(name: str, w: Weights) -> Network:
    """One linear map of `x`."""
    return Network(name, lambda w, x: linear(x, w), w, {"x": (w / "weight").shape[1]})


def linear(x: Value, w: Weights) -> Value:
    """A linear map, or a convolution one step wide."""
    weight = w.weight
    return x.affine(weight.reshape(len(weight), -1), w.bias)


def conv(x: Value, w: Weights, *, stride: int = 1, dilation: int = 1, groups: int = 1) -> Value:
    return x.convolve(w.weight, w.bias, stride, dilation, groups)


def kernel_size(w: Weights) -> int:
    return (w / "weight").shape[-1]


def layer_norm(x: Value, w: Weights, eps: float = 1e-5) -> Value:
    return x.normalise("layer", w.weight, w.bias, eps)


def rms_norm(x: Value, w: Weights, eps: float) -> Value:
    return x.normalise("rms", w.weight, None, eps)


def mean(x: Value, axis: Axis) -> Value:
    return x.reduce("mean", axis)


def sqrt(x: Value, floor: float = 0.0) -> Value:
    """Of the value or `floor`, whichever is greater."""
    return x.combine("max", floor).apply("sqrt")


def log(x: Value, floor: float) -> Value:
    """Of the value or `floor`, whichever is greater."""
    return x.combine("max", floor).apply("log")


V = TypeVar("V", bound=Value)


def shifts(x: V, count: int) -> list[V]:
    """The `count` positions of a window that slides over `x`, the earliest first. Each is `count - 1` steps shorter."""
    return [x[:, shift : shift + 1 - count or None] for shift in range(count)]
