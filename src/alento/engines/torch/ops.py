"""The operations on padded batches of tensors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal, Self

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from alento.arrays import Array, Floats
from alento.checkpoints.weights import Weights
from alento.engines.engine import State
from alento.engines.torch.parameters import Parameters, download
from alento.nn.ops import LEAKY_SLOPE, Axis, Binary, Network, Unary, Value

_BINARY: dict[str, Callable[[Tensor, Tensor], Tensor]] = {"min": torch.minimum, "max": torch.maximum}
_UNARY: dict[str, Callable[[Tensor], Tensor]] = {
    "gelu": functional.gelu,
    "gelu_tanh": partial(functional.gelu, approximate="tanh"),
    "leaky_relu": partial(functional.leaky_relu, negative_slope=LEAKY_SLOPE),
    "mish": functional.mish,
    "silu": functional.silu,
}


@dataclass(frozen=True)
class _Chunk:
    """One call of a network. Its layers' states are known by the order in which they are asked for."""

    past: dict[str, list[Tensor]] = field(default_factory=dict)
    last: bool = True
    kept: dict[str, list[Tensor]] = field(default_factory=dict)


@dataclass(frozen=True)
class Batch(Value):
    """What lies past a sequence's length is padding, and may hold anything."""

    tensor: Tensor  # [batch, time, channels], or [batch, time] of indices
    lengths: tuple[int, ...]
    chunk: _Chunk | None = None  # None: the signal is whole

    @classmethod
    def of(cls, sequences: Sequence[Tensor]) -> Self:
        tensor = sequences[0][None] if len(sequences) == 1 else pad_sequence(list(sequences), batch_first=True)
        return cls(tensor, tuple(map(len, sequences)))

    def sequences(self) -> list[Tensor]:
        return [row[:length] for row, length in zip(self.tensor, self.lengths, strict=True)]

    def shortened(self, lengths: Sequence[int]) -> Self:
        """The first so many steps of each sequence."""
        return self._with(self.tensor[:, : max(lengths)], lengths)

    @property
    def mask(self) -> Tensor:
        """[batch, time]: true within each sequence."""
        steps = torch.arange(self.tensor.shape[1], device=self.tensor.device)
        return steps < torch.tensor(self.lengths, device=self.tensor.device)[:, None]

    def combine(self, kind: Binary, other: Self | Floats | float) -> Self:
        operation = _BINARY.get(kind) or getattr(torch, kind)
        if not isinstance(other, Batch):
            return self._with(operation(self.tensor, self._constant(other)))
        longer = self if self.tensor.shape[1] != 1 else other
        return longer._with(operation(self.tensor, other.tensor))

    def apply(self, kind: Unary) -> Self:
        return self._with(apply(kind, self.tensor))

    def constant(self, array: Floats) -> Self:
        count = len(self.lengths)
        return self._with(self._constant(array).expand(count, -1, -1), [len(array)] * count)

    def embed(self, table: Weights | Floats) -> Self:
        return self._with(self._constant(table.read() if isinstance(table, Weights) else table)[self.tensor])

    def slice(self, axis: Axis, start: int, stop: int | None) -> Self:
        if axis == "channels":
            return self._with(self.tensor[..., start:stop])
        assert start >= 0
        return self._with(self.tensor[:, start:stop], [len(range(length)[start:stop]) for length in self.lengths])

    def gather(self, indices: Self) -> Self:
        rows = torch.arange(len(self.lengths), device=self.tensor.device)[:, None]
        return indices._with(self.tensor[rows, indices.tensor])

    def concat(self, *others: Self, axis: Axis = "channels") -> Self:
        if axis == "channels":
            return self._with(torch.cat([x.tensor for x in (self, *others)], dim=2))
        return self._of([torch.cat(parts) for parts in zip(*(x.sequences() for x in (self, *others)), strict=True)])

    def pad(self, before: int, after: int) -> Self:
        padded = functional.pad(self._filled(0), (0, 0, before, after))
        return self._with(padded, [before + length + after for length in self.lengths])

    def with_streaming_context(self, before: int, after: int) -> Self:
        if (chunk := self.chunk) is None or before + after == 0:
            return self.pad(before, after)
        layer = str(len(chunk.kept))
        opened = self._of(chunk.past[layer]).concat(self, axis="time") if chunk.past else self.pad(before, 0)
        joined = opened.pad(0, after) if chunk.last else opened
        chunk.kept[layer] = [sequence[-(before + after) :] for sequence in joined.sequences()]
        return joined

    def affine(self, weight: Floats, bias: Floats | None = None) -> Self:
        offset = None if bias is None else self._constant(bias)
        return self._with(functional.linear(self.tensor, self._constant(weight), offset))

    def convolve(self, weight: Floats, bias: Floats | None, stride: int, dilation: int, groups: int) -> Self:
        span, kernels = dilation * (weight.shape[-1] - 1) + 1, self._constant(weight)
        if self.tensor.is_cuda and not torch.is_grad_enabled():
            # A product over windows: cuDNN rounds its inputs to 10 bits, which suits training but not synthesis.
            windows = torch.unflatten(self.tensor.unfold(1, span, stride)[..., ::dilation], 2, (groups, -1))
            sums = torch.einsum("btgik,goik->btgo", windows, torch.unflatten(kernels, 0, (groups, -1))).flatten(2)
        else:
            # As an image one row high, the tensor is already in the channels-last layout that is fastest.
            image, kernels = self.tensor.transpose(1, 2)[:, :, None], kernels[:, :, None]
            sums = functional.conv2d(image, kernels, None, (1, stride), 0, (1, dilation), groups)[:, :, 0].mT
        y = self._with(sums, [max(0, (length - span) // stride + 1) for length in self.lengths])
        return y if bias is None else y + bias

    def normalise(self, kind: Literal["layer", "rms"], gain: Floats, bias: Floats | None, eps: float) -> Self:
        offset = None if bias is None else self._constant(bias)
        return self._with(normalise(self.tensor, kind, self._constant(gain), offset, eps))

    def attend(self, keys: Self, values: Self, heads: int) -> Self:
        q, k, v = (torch.unflatten(x._filled(0), 2, (heads, -1)) for x in (self, keys, values))
        return self._with(attend(q, k, v, keys.mask[:, None]))

    def reduce(self, kind: Literal["mean", "max"], axis: Axis) -> Self:
        if axis == "channels":
            return self._with(self.tensor.mean(2, keepdim=True) if kind == "mean" else self.tensor.amax(2, True))
        if kind == "max":
            reduced = self._filled(-torch.inf).amax(1, keepdim=True)
        else:
            reduced = self._filled(0).sum(1, keepdim=True) / self.mask.sum(1)[:, None, None]
        return self._with(reduced, [1] * len(self.lengths))

    def power_spectrogram(self, window: Floats, n_fft: int, hop: int) -> Self:
        transform = partial(torch.stft, window=self._constant(window), return_complex=True)
        spectra = (transform(samples[:, 0], n_fft, hop, len(window)).T for samples in self.sequences())
        return self._of([torch.view_as_real(spectrum).square().sum(-1) for spectrum in spectra])

    def irfft(self, size: int) -> Self:
        return self._with(torch.fft.irfft(torch.complex(*self.tensor.chunk(2, dim=2)), size))

    def _with(self, tensor: Tensor, lengths: Sequence[int] | None = None) -> Self:
        return replace(self, tensor=tensor, lengths=self.lengths if lengths is None else tuple(lengths))

    def _of(self, sequences: Sequence[Tensor]) -> Self:
        return replace(self.of(sequences), chunk=self.chunk)

    def _filled(self, padding: float) -> Tensor:
        has_padding = min(self.lengths) < self.tensor.shape[1]
        return self.tensor.masked_fill(~self.mask[..., None], padding) if has_padding else self.tensor

    def _constant(self, array: Floats | float) -> Tensor:
        """A weight is a tensor on the device already, and stays the very same one."""
        if isinstance(array, Tensor):
            return array
        return torch.tensor(array, dtype=torch.float32, device=self.tensor.device)


def as_batch(value: Value) -> Batch:
    """A network that is given batches gives one back, though its signature says only `Value`."""
    assert isinstance(value, Batch)
    return value


class TorchNetwork:
    def __init__(self, network: Network, parameters: Parameters) -> None:
        self._forward = partial(network.forward, parameters.view(network.weights))
        self._parameters = parameters

    def forward(self, state: State | None = None, last: bool = True, /, **inputs: Batch) -> Batch:
        """Gradients flow through this."""
        chunk = None if state is None else _Chunk(state.arrays, last)
        result = as_batch(self._forward(**{name: replace(batch, chunk=chunk) for name, batch in inputs.items()}))
        if state and chunk:
            state.arrays = chunk.kept
        return replace(result, chunk=None)

    def run(self, state: State | None = None, last: bool = True, /, **inputs: Array) -> Floats:
        batches = {name: Batch.of([self._parameters.upload(array)]) for name, array in inputs.items()}
        with torch.no_grad():
            return download(self.forward(state, last, **batches).tensor[0])


def apply(kind: Unary, x: Tensor) -> Tensor:
    return (_UNARY.get(kind) or getattr(torch, kind))(x)


def normalise(x: Tensor, kind: Literal["layer", "rms"], gain: Tensor | None, bias: Tensor | None, eps: float) -> Tensor:
    if kind == "rms":
        return functional.rms_norm(x, x.shape[-1:], gain, eps)
    return functional.layer_norm(x, x.shape[-1:], gain, bias, eps)


def attend(q: Tensor, k: Tensor, v: Tensor, visible: Tensor | None) -> Tensor:
    """From [batch, time, heads, head_dim] each, to [batch, time, channels]. `visible` is [batch, queries, keys]."""
    q, k, v = (x.transpose(1, 2) for x in (q, k, v))
    mask = None if visible is None else visible[:, None]
    attended = functional.scaled_dot_product_attention(q, k, v, mask, enable_gqa=q.shape[1] != k.shape[1])
    return attended.transpose(1, 2).flatten(2)
