"""A preallocated KV cache for a batch, which decoding writes in place."""

import torch
from torch import Tensor
from torch.nn import functional

from alento.engines.torch.ops import attend
from alento.engines.torch.stack import Attention, TorchStack


class SlotCache:
    """Each slot holds one prompt, and the `repeats` rows that go on from it.

    A slot's columns are its prompt's positions, then the first token of each of its rows, then the second of each,
    and so on. The rows attend as the queries of one sequence, and a mask keeps them apart. So a prompt is stored
    once and read once a step. In return each row scores the others' keys too, which costs little while `repeats` is
    small enough for attention to be bound by memory.
    """

    def __init__(self, stack: TorchStack, repeats: int) -> None:
        description, self.repeats = stack.description, repeats
        if not description.causal or description.window:
            raise ValueError(f"the {description.name} stack must be causal, with no window, to be decoded in slots")
        self._group = description.heads // description.kv_heads
        shape = (len(description.blocks), 2, 0, description.kv_heads, 0, description.head_dim)
        self._pairs = torch.zeros(shape, dtype=stack.dtype, device=stack.device)  # the empty axes: slots and columns
        self._lengths = torch.zeros(0, dtype=torch.long, device=stack.device)  # of each slot's prompt

    @property
    def slots(self) -> int:
        return self._pairs.shape[2]

    @property
    def columns(self) -> int:
        return self._pairs.shape[4]

    def grow(self, slots: int, columns: int) -> None:
        more_slots, more_columns = slots - self.slots, columns - self.columns
        self._pairs = functional.pad(self._pairs, (0, 0, 0, more_columns, 0, 0, 0, more_slots))
        self._lengths = functional.pad(self._lengths, (0, more_slots))

    def keep(self, slots: Tensor) -> None:
        """Drop all the other slots, and number these from 0."""
        self._pairs, self._lengths = self._pairs[:, :, slots], self._lengths[slots]

    def prefill(self, slots: Tensor, lengths: Tensor, time: int) -> tuple[Tensor, Attention]:
        """The positions and the attention for prompts, padded to `time`, that take over these slots."""
        self._pairs.index_fill_(2, slots, 0)  # a mask would not hide a NaN that an earlier row has left
        self._lengths[slots] = lengths
        positions = torch.arange(time, device=slots.device)[None]
        visible = positions[:, None] <= positions[..., None]

        def attention(block: int, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
            for held, new in zip(self._pairs[block], (k, v), strict=True):
                held[slots, :, :time] = new.transpose(1, 2)
            return attend(q, k, v, visible)

        return positions, attention

    def step(self, slots: slice, width: int, steps: Tensor) -> tuple[Tensor, Attention]:
        """The positions and the attention for one more token in each row, which looks at `width` columns.

        `steps` is [slots]: how many tokens each of a slot's rows has in the cache.
        """
        lengths, steps = self._lengths[slots, None, None], steps[:, None, None]
        rows = torch.arange(self.repeats, device=steps.device)[:, None]
        written = lengths + steps * self.repeats + rows  # [slots, repeats, 1]
        columns = torch.arange(width, device=steps.device)
        visible = (columns < lengths) | ((columns <= written) & ((columns - lengths) % self.repeats == rows))
        mask = torch.full_like(visible, -torch.inf, dtype=self._pairs.dtype).masked_fill_(visible, 0)
        mask = mask.repeat(1, self._group, 1)[:, None]

        def attention(block: int, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
            keys, values = self._pairs[block, :, slots]
            for held, new in ((keys, k.transpose(1, 2)), (values, v.transpose(1, 2))):
                held.scatter_(2, written[:, None].expand_as(new), new)
            # The heads that share a key are further queries, so that no kernel has to repeat the keys for them.
            queries = q.transpose(1, 2).reshape(*keys.shape[:2], -1, q.shape[-1])
            attended = functional.scaled_dot_product_attention(queries, keys[:, :, :width], values[:, :, :width], mask)
            return attended.reshape(len(q), -1, self.repeats, q.shape[-1]).transpose(1, 2).flatten(2)

        return (lengths + steps)[:, 0], attention
