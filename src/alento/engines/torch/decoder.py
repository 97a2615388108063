"""The decoding step, from tokens to tokens: embedding, stack, head and sampling, all on the device."""

from dataclasses import dataclass

import torch
from torch import Tensor

from alento.engines.torch.graphs import Runner
from alento.engines.torch.ops import Batch
from alento.engines.torch.sampling import Samplers
from alento.engines.torch.slots import SlotCache
from alento.engines.torch.stack import TorchStack

_COLUMN_MULTIPLE = 16  # CUDA's fused attention copies a mask whose rows are not aligned


@dataclass(frozen=True)
class Draws:
    """How the next token of each row is drawn."""

    samplers: Samplers
    uniform: Tensor  # [slots, repeats], in [0, 1)
    may_end: Tensor  # [slots], boolean


class Decoder:
    """Decodes the rows of a `SlotCache`. It needs `torch.no_grad`, and never waits for the device in a step."""

    def __init__(
        self, stack: TorchStack, embeddings: Tensor, runner: Runner, *, end: int, banned: int, repeats: int = 1
    ) -> None:
        self._stack, self._embeddings, self._runner, self._end, self._banned = stack, embeddings, runner, end, banned
        self._cache = SlotCache(stack, repeats)

    def reserve(self, slots: int, columns: int) -> None:
        """Make room for at least so many slots and columns."""
        cache = self._cache
        if slots > cache.slots or columns > cache.columns:
            self._runner.clear()
            cache.grow(max(slots, cache.slots), max(columns + -columns % _COLUMN_MULTIPLE, cache.columns))

    def keep(self, slots: Tensor) -> None:
        """Drop all the other slots, and number these from 0."""
        self._runner.clear()
        self._cache.keep(slots)

    def prefill(self, slots: Tensor, prompts: Batch, draws: Draws) -> Tensor:
        """Put each prompt in its slot, and draw the first token of each row, [prompts, repeats]."""
        lengths = torch.tensor(prompts.lengths, device=slots.device)
        x = prompts.tensor[:, : max(prompts.lengths)]
        positions, attention = self._cache.prefill(slots, lengths, x.shape[1])
        x = x.masked_fill((positions >= lengths[:, None])[..., None], 0)
        last = self._stack.hidden(x, positions, attention)[torch.arange(len(x), device=x.device), lengths - 1]
        return self._draw(self._stack.output(last)[:, None].repeat(1, self._cache.repeats, 1), draws)

    def step(self, slots: range, columns: int, tokens: Tensor, steps: Tensor, draws: Draws) -> Tensor:
        """From the last token of each row of `slots`, [slots, repeats], to its next.

        `steps` is [slots]: how many tokens came before those. A row is right if its slot fills at most `columns`
        with this step. Running a slot's step again, with other tokens, replaces what the first run left.
        """
        width = min(self._runner.cover(range(columns)).stop, self._cache.columns)
        candidates = min(self._runner.cover(range(draws.samplers.candidates)).stop, len(self._embeddings))

        def step(tokens: Tensor, steps: Tensor, settings: Tensor, uniform: Tensor, may_end: Tensor) -> Tensor:
            positions, attention = self._cache.step(slice(slots.start, slots.stop), width, steps)
            hidden = self._stack.hidden(self._embeddings[tokens.clamp(min=0)], positions, attention)
            return self._draw(self._stack.output(hidden), Draws(Samplers(settings, candidates), uniform, may_end))

        inputs = (tokens, steps, draws.samplers.settings, draws.uniform, draws.may_end)
        return self._runner.run((slots, width, candidates), step, *inputs)

    def _draw(self, logits: Tensor, draws: Draws) -> Tensor:
        """It overwrites `logits`, [slots, repeats, vocabulary]."""
        logits[..., self._banned].fill_(-torch.inf)
        logits[..., self._end].masked_fill_(~draws.may_end[:, None], -torch.inf)
        return draws.samplers.pick(logits.flatten(0, 1), draws.uniform.flatten()).view(logits.shape[:2])
