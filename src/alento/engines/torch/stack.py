"""A transformer stack on tensors. Whatever the type of its matrices, the residual stream stays in float32."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import torch
from torch import Tensor
from torch.nn import functional

from alento.arrays import Floats
from alento.checkpoints.weights import Weights
from alento.engines.torch.eager import ACTIVATIONS, attend, normalise
from alento.engines.torch.parameters import Parameters, download
from alento.nn.transformer import Block, Cache, RunningStack, Stack

_WINDOWED_ROWS = 512  # per call, or the mask would grow with the square of a recording's length

_Map: TypeAlias = tuple[Tensor, Tensor | None]  # weight and bias
_Branch: TypeAlias = Sequence[Tensor | None]  # its norm's gain and bias, and its scale


@dataclass
class TorchCache:
    pairs: list[tuple[Tensor, Tensor]]  # each block's keys and values, [rows, kv_heads, head_dim]; never written to
    position: int = 0

    def fork(self) -> Self:
        return replace(self)


@dataclass(frozen=True)
class _Block:
    qkv: list[_Map]
    qk_gains: list[Tensor]
    out: list[_Map]
    up: list[_Map]
    down: list[_Map]


class TorchStack(RunningStack):
    def __init__(self, stack: Stack, parameters: Parameters, dtype: torch.dtype) -> None:
        self._stack, self._parameters, self._dtype = stack, parameters, dtype
        self._blocks = [self._block(block) for block in stack.blocks]
        self._entry, self._head = (self._maps(w) if w else [] for w in (stack.entry, stack.head))
        self._branches = [self._branch(*weights) for weights in stack.branches]
        self._frequencies = parameters.upload(stack.rope.frequencies(stack.head_dim)) if stack.rope else None

    def new_cache(self) -> TorchCache:
        shape = (0, self._stack.kv_heads, self._stack.head_dim)
        nothing = torch.zeros(shape, dtype=self._dtype, device=self._parameters.device)
        return TorchCache([(nothing, nothing)] * len(self._blocks))

    def run(
        self,
        x: Floats,
        cache: Cache | None = None,
        *,
        modulation: Floats | None = None,
        keep: int | None = None,
        lookback: int | None = None,
    ) -> Floats:
        assert cache is None or isinstance(cache, TorchCache)
        vectors = None if modulation is None else self._parameters.upload(modulation)
        with torch.no_grad():
            return download(self.forward(self._parameters.upload(x), cache, vectors, keep, lookback))

    def forward(
        self,
        x: Tensor,
        cache: TorchCache | None = None,
        modulation: Tensor | None = None,
        keep: int | None = None,
        lookback: int | None = None,
    ) -> Tensor:
        stack, cache = self._stack, cache or self.new_cache()
        branches = self._branches if modulation is None else [row.unbind() for row in modulation]
        x = self._apply(self._entry, x).float() if self._entry else x
        pieces = torch.split(x, _WINDOWED_ROWS) if stack.window else (x,)
        reach = stack.window - 1 if stack.window else lookback
        x = torch.cat([self._through_blocks(piece, cache, branches, reach) for piece in pieces])
        x = x if keep is None else x[len(x) - keep :]
        x = self._normalised(x, branches[-1]) if stack.ends_in_norm else x
        return self._apply(self._head, x).float() if self._head else x

    def _through_blocks(self, x: Tensor, cache: TorchCache, branches: Sequence[_Branch], reach: int | None) -> Tensor:
        """`reach` is how many rows of the cache can be seen."""
        held = len(cache.pairs[0][0])
        oldest = 0 if reach is None else max(0, held - reach)
        visible, turns = self._visible(len(x), held - oldest), self._turns(cache.position, len(x))
        pairs = []
        for block, (keys, values), attention, ffn in zip(
            self._blocks, cache.pairs, branches[0:-1:2], branches[1::2], strict=True
        ):
            q, k, v = self._project(block, self._normalised(x, attention), turns)
            pairs.append((torch.cat([keys[oldest:], k]), torch.cat([values[oldest:], v])))
            x = _added(x, self._apply(block.out, attend(q, *pairs[-1], visible)), attention)
            x = _added(x, self._feed_forward(block, self._normalised(x, ffn)), ffn)
        cache.pairs, cache.position = pairs, cache.position + len(x)
        return x

    def _visible(self, rows: int, past: int) -> Tensor | None:
        if not self._stack.causal or rows == 1:
            return None
        visible = torch.ones(rows, past + rows, dtype=torch.bool, device=self._parameters.device).tril(past)
        return visible.triu(past + 1 - self._stack.window) if self._stack.window else visible

    def _turns(self, position: int, rows: int) -> tuple[Tensor, Tensor] | None:
        """Cosines and sines, [rows, 1, head_dim / 2]."""
        if self._frequencies is None:
            return None
        positions = torch.arange(position, position + rows, device=self._parameters.device)
        angles = positions[:, None, None] * self._frequencies
        return angles.cos(), angles.sin()

    def _project(self, block: _Block, x: Tensor, turns: tuple[Tensor, Tensor] | None) -> list[Tensor]:
        stack = self._stack
        heads = torch.unflatten(self._apply(block.qkv, x), 1, (-1, stack.head_dim))
        *turned, v = torch.split(heads, [stack.heads, stack.kv_heads, stack.kv_heads], dim=1)
        if block.qk_gains:
            gains = zip(turned, block.qk_gains, strict=True)
            turned = [normalise(x.float(), "rms", gain, None, stack.eps) for x, gain in gains]
        if turns and stack.rope:
            turned = [_rotated(x, *turns, adjacent=stack.rope.pairs == "adjacent") for x in turned]
        return [*(x.to(v.dtype) for x in turned), v]

    def _feed_forward(self, block: _Block, x: Tensor) -> Tensor:
        hidden = self._apply(block.up, x)
        if self._stack.activation == "swiglu":
            gate, up = hidden.chunk(2, dim=1)
            return self._apply(block.down, functional.silu(gate) * up)
        return self._apply(block.down, ACTIVATIONS[self._stack.activation](hidden))

    def _normalised(self, x: Tensor, branch: _Branch) -> Tensor:
        return normalise(x, self._stack.norm, branch[0], branch[1], self._stack.eps)

    def _apply(self, maps: list[_Map], x: Tensor) -> Tensor:
        x = x.to(self._dtype)
        outputs = [functional.linear(x, *one) for one in maps]
        return torch.cat(outputs, dim=1) if len(outputs) > 1 else outputs[0]

    def _block(self, block: Block) -> _Block:
        gains = [self._parameters.tensor(w / "weight") for w in block.qk_norm or ()]
        return _Block(
            self._maps(*block.qkv), gains, self._maps(block.out), self._maps(*block.up), self._maps(block.down)
        )

    def _maps(self, *maps: Weights) -> list[_Map]:
        return [(self._parameters.tensor(w / "weight", self._dtype), self._any(w / "bias", self._dtype)) for w in maps]

    def _branch(self, norm: Weights | None, scale: Weights | None) -> _Branch:
        return [self._any(w, torch.float32) for w in (norm and norm / "weight", norm and norm / "bias", scale)]

    def _any(self, w: Weights | None, dtype: torch.dtype) -> Tensor | None:
        return self._parameters.tensor(w, dtype) if w and w.exists else None


def _added(x: Tensor, update: Tensor, branch: _Branch) -> Tensor:
    scale = branch[2]
    return x + (update if scale is None else update * scale)


def _rotated(x: Tensor, cos: Tensor, sin: Tensor, adjacent: bool) -> Tensor:
    shape, axis = ((-1, 2), -1) if adjacent else ((2, -1), -2)
    a, b = torch.unflatten(x, -1, shape).unbind(axis)
    return torch.stack([a * cos - b * sin, b * cos + a * sin], axis).flatten(-2)
