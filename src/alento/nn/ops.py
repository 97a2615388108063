"""The operations that networks are written in. Each engine gives them a meaning."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

from alento.arrays import Floats
from alento.checkpoints.weights import Weights

Activation: TypeAlias = Literal["gelu", "gelu_tanh", "leaky_relu", "mish", "sigmoid", "silu", "tanh"]
LEAKY_SLOPE = 0.1


class Value(ABC):
    """A [time, channels] matrix, or a list of row numbers, wherever the engine keeps it."""

    @abstractmethod
    def __add__(self, other: Self | Floats | float) -> Self: ...

    @abstractmethod
    def __sub__(self, other: Self | Floats | float) -> Self: ...

    @abstractmethod
    def __mul__(self, other: Self | Floats | float) -> Self: ...

    @abstractmethod
    def __truediv__(self, other: Self | Floats | float) -> Self: ...

    @abstractmethod
    def __getitem__(self, index: slice | tuple[slice, slice]) -> Self: ...

    @abstractmethod
    def rows(self, numbers: Self) -> Self: ...

    @abstractmethod
    def beside(self, *others: Self) -> Self:
        """Join along the channels."""

    @abstractmethod
    def pad(self, before: int, after: int) -> Self:
        """Add rows of zeros."""

    @abstractmethod
    def in_context(self, before: int, after: int) -> Self:
        """`pad` for a signal that may come in pieces: each row once, amid the rows around it.

        The last `before + after` rows are the layer's state and open the next piece. So a window of
        `before + after + 1` rows slides over the pieces just as it would over the whole, `after` rows late.
        """

    @abstractmethod
    def affine(self, weight: Floats, bias: Floats | None = None) -> Self:
        """`x @ weight.T + bias`, at the network's precision."""

    @abstractmethod
    def convolve(self, weight: Floats, bias: Floats | None, stride: int, dilation: int, groups: int) -> Self:
        """Along time, with no padding. `weight` is [outputs, inputs / groups, kernel]."""

    @abstractmethod
    def normalise(self, kind: Literal["layer", "rms"], gain: Floats, bias: Floats | None, eps: float) -> Self:
        """Each row by itself."""

    @abstractmethod
    def attend(self, keys: Self, values: Self, heads: int) -> Self:
        """Multi-head attention of these queries over all the keys."""

    @abstractmethod
    def activate(self, kind: Activation) -> Self: ...

    @abstractmethod
    def softmax(self, axis: int) -> Self: ...

    @abstractmethod
    def mean(self, *axes: int) -> Self:
        """The axes stay, with length 1."""

    @abstractmethod
    def sqrt(self, floor: float = 0.0) -> Self:
        """Of the value or `floor`, whichever is greater."""


@dataclass(frozen=True)
class Network:
    """`forward(weights, **values)`, and the width of each value (None: a list of row numbers).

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
    """A linear map, or a convolution one row wide."""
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
