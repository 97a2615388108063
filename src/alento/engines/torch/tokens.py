"""Continuous batching: rows join and leave the decoder's slots between steps, and only token ids come back."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, islice
from weakref import WeakValueDictionary

import torch
from torch import Tensor

from alento.arrays import Floats
from alento.engines.tokens import Draw, Vocabulary
from alento.engines.torch.decoder import Decoder, Draws
from alento.engines.torch.graphs import Runner, next_power_of_two
from alento.engines.torch.ops import Batch
from alento.engines.torch.sampling import Samplers, draw_type
from alento.engines.torch.stack import TorchStack
from alento.nn.sampling import Sampler

_IDLE = (0, Draw(Sampler(0, 1, 1), 0, True))  # the token and the draw of a slot that is not in a step


@dataclass(eq=False)
class Slot:
    """A row's place in the cache. It is free again as soon as nothing refers to it."""

    index: int
    prompt_length: int
    steps: int = 0

    @property
    def length(self) -> int:
        return self.prompt_length + self.steps


class TorchTokens:
    """The cache doubles when it needs more slots or longer ones, and keeps that size."""

    def __init__(self, stack: TorchStack, vocabulary: Vocabulary, runner: Runner) -> None:
        self._device, self._runner, self._vocabulary_size = stack.device, runner, len(vocabulary.embeddings)
        embeddings = torch.tensor(vocabulary.embeddings, device=stack.device)
        self._decoder = Decoder(stack, embeddings, runner, end=vocabulary.end, banned=vocabulary.banned)
        self._slots: WeakValueDictionary[int, Slot] = WeakValueDictionary()
        self._lock = threading.Lock()  # the scheduler may step two batches side by side, and they share the cache

    def prefill(self, prompts: Sequence[Floats], draws: Sequence[Draw]) -> tuple[list[Slot], list[int]]:
        with self._lock, torch.no_grad():
            free = list(islice((index for index in count() if index not in self._slots), len(prompts)))
            slots = [Slot(index, len(prompt)) for index, prompt in zip(free, prompts, strict=True)]
            self._slots.update(zip(free, slots, strict=True))
            self._reserve(slots)
            batch = Batch.of([torch.tensor(prompt, device=self._device) for prompt in prompts])
            return slots, self._decoder.prefill(self._upload(free), batch, self._draws(draws))[:, 0].tolist()

    def step(self, caches: Sequence[Slot], tokens: Sequence[int], draws: Sequence[Draw]) -> list[int]:
        """A run of neighbouring slots is computed. Those that are not among `caches` are idle, and do not advance."""
        given = {slot.index: (token, draw) for slot, token, draw in zip(caches, tokens, draws, strict=True)}
        span = self._runner.cover(range(min(given), max(given) + 1))
        all_tokens, all_draws = zip(*(given.get(index, _IDLE) for index in span), strict=True)
        with self._lock, torch.no_grad():
            self._reserve(caches)
            steps = [slot.steps if (slot := self._slots.get(index)) else 0 for index in span]
            inputs = self._upload(all_tokens)[:, None], self._upload(steps), self._draws(all_draws)
            drawn = self._decoder.step(span, max(slot.length for slot in caches) + 1, *inputs)[:, 0].tolist()
            for slot in caches:
                slot.steps += 1
        return [drawn[slot.index - span.start] for slot in caches]

    def _reserve(self, slots: Sequence[Slot]) -> None:
        """Room for one step, and for the column after it, which a slot writes to while it is idle."""
        highest, longest = max(slot.index for slot in slots), max(slot.length for slot in slots)
        self._decoder.reserve(next_power_of_two(highest + 1), next_power_of_two(longest + 2))

    def _draws(self, draws: Sequence[Draw]) -> Draws:
        samplers = Samplers.of([draw.sampler for draw in draws], self._vocabulary_size, self._device)
        uniform = torch.tensor([[draw.uniform] for draw in draws], dtype=draw_type(self._device), device=self._device)
        return Draws(samplers, uniform, self._upload([draw.may_end for draw in draws]))

    def _upload(self, numbers: Sequence[int]) -> Tensor:
        return torch.tensor(numbers, device=self._device)
