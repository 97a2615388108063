"""The vocabulary's meaning on tensors."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal, Self

import torch
from torch import Tensor
from torch.nn import functional

from alento.arrays import Array, Floats
from alento.engines.engine import State
from alento.engines.torch.parameters import Parameters, download
from alento.nn.ops import LEAKY_SLOPE, Activation, Network, Value

ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "gelu": functional.gelu,
    "gelu_tanh": partial(functional.gelu, approximate="tanh"),
    "leaky_relu": partial(functional.leaky_relu, negative_slope=LEAKY_SLOPE),
    "mish": functional.mish,
    "sigmoid": torch.sigmoid,
    "silu": functional.silu,
    "tanh": torch.tanh,
}


class TorchNetwork:
    def __init__(self, network: Network, parameters: Parameters) -> None:
        self._forward = partial(network.forward, parameters.view(network.weights))
        self._parameters = parameters

    def forward(self, state: State | None = None, last: bool = True, /, **inputs: Tensor) -> Tensor:
        state = state or State()
        piece = _Piece(state.rows, last)
        result = self._forward(**{name: Eager(tensor, piece) for name, tensor in inputs.items()})
        assert isinstance(result, Eager)
        state.rows = piece.kept
        return result.tensor

    def run(self, state: State | None = None, last: bool = True, /, **inputs: Array) -> Floats:
        with torch.no_grad():
            return download(self.forward(state, last, **{n: self._parameters.upload(x) for n, x in inputs.items()}))


@dataclass(frozen=True)
class _Piece:
    """One call of a network. Its layers' states are known by the order in which they are asked for."""

    past: dict[str, Tensor]
    last: bool
    kept: dict[str, Tensor] = field(default_factory=dict)


@dataclass(frozen=True)
class Eager(Value):
    tensor: Tensor
    piece: _Piece

    def __add__(self, other: Self | Floats | float) -> Self:
        return self._with(self.tensor + self._operand(other))

    def __sub__(self, other: Self | Floats | float) -> Self:
        return self._with(self.tensor - self._operand(other))

    def __mul__(self, other: Self | Floats | float) -> Self:
        return self._with(self.tensor * self._operand(other))

    def __truediv__(self, other: Self | Floats | float) -> Self:
        return self._with(self.tensor / self._operand(other))

    def __getitem__(self, index: slice | tuple[slice, slice]) -> Self:
        return self._with(self.tensor[index])

    def rows(self, numbers: Self) -> Self:
        return self._with(self.tensor[numbers.tensor])

    def beside(self, *others: Self) -> Self:
        return self._with(torch.cat([x.tensor for x in (self, *others)], dim=1))

    def pad(self, before: int, after: int) -> Self:
        return self._with(functional.pad(self.tensor, (0, 0, before, after)))

    def in_context(self, before: int, after: int) -> Self:
        if before + after == 0:
            return self
        piece, layer = self.piece, str(len(self.piece.kept))
        opened = self._with(torch.cat([piece.past[layer], self.tensor])) if piece.past else self.pad(before, 0)
        joined = opened.pad(0, after) if piece.last else opened
        piece.kept[layer] = joined.tensor[-(before + after) :]
        return joined

    def affine(self, weight: Floats, bias: Floats | None = None) -> Self:
        offset = None if bias is None else self._constant(bias)
        return self._with(functional.linear(self.tensor, self._constant(weight), offset))

    def convolve(self, weight: Floats, bias: Floats | None, stride: int, dilation: int, groups: int) -> Self:
        # A product over windows: cuDNN's convolutions round their inputs to 10 bits unless the whole process is told.
        windows = self.tensor.unfold(0, dilation * (weight.shape[-1] - 1) + 1, stride)[..., ::dilation]
        kernels = self._constant(weight).reshape(groups, -1, *weight.shape[1:])
        grouped = windows.reshape(len(windows), groups, *weight.shape[1:])
        y = self._with(torch.einsum("tgik,goik->tgo", grouped, kernels).flatten(1))
        return y if bias is None else y + bias

    def normalise(self, kind: Literal["layer", "rms"], gain: Floats, bias: Floats | None, eps: float) -> Self:
        offset = None if bias is None else self._constant(bias)
        return self._with(normalise(self.tensor, kind, self._constant(gain), offset, eps))

    def attend(self, keys: Self, values: Self, heads: int) -> Self:
        return self._with(attend(*(torch.unflatten(x.tensor, 1, (heads, -1)) for x in (self, keys, values))))

    def activate(self, kind: Activation) -> Self:
        return self._with(ACTIVATIONS[kind](self.tensor))

    def softmax(self, axis: int) -> Self:
        return self._with(self.tensor.softmax(axis))

    def mean(self, *axes: int) -> Self:
        return self._with(self.tensor.mean(axes, keepdim=True))

    def sqrt(self, floor: float = 0.0) -> Self:
        return self._with(self.tensor.clamp_min(floor).sqrt())

    def _with(self, tensor: Tensor) -> Self:
        return replace(self, tensor=tensor)

    def _constant(self, array: Floats) -> Tensor:
        """A weight is a tensor on the device already, and stays the very same one."""
        return torch.as_tensor(array, device=self.tensor.device)

    def _operand(self, other: "Eager | Floats | float") -> Tensor | float:
        if isinstance(other, Eager):
            return other.tensor
        return other if isinstance(other, int | float) else self._constant(other)


def normalise(x: Tensor, kind: Literal["layer", "rms"], gain: Tensor | None, bias: Tensor | None, eps: float) -> Tensor:
    if kind == "rms":
        return functional.rms_norm(x, x.shape[-1:], gain, eps)
    return functional.layer_norm(x, x.shape[-1:], gain, bias, eps)


def attend(q: Tensor, k: Tensor, v: Tensor, visible: Tensor | None = None) -> Tensor:
    """From [rows, heads, head_dim] each, to [rows, heads * head_dim]. The fused kernels want a batch axis."""
    q, k, v = (x.transpose(0, 1)[None] for x in (q, k, v))
    attended = functional.scaled_dot_product_attention(q, k, v, visible, enable_gqa=q.shape[1] != k.shape[1])
    return attended[0].transpose(0, 1).flatten(1)
