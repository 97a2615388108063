"""Samples whole sequences for a fixed batch of prompts, as training needs."""

from collections.abc import Sequence

import torch
from torch import Tensor

from alento.engines.torch.decoder import Decoder, Draws
from alento.engines.torch.graphs import runner_for
from alento.engines.torch.ops import Batch
from alento.engines.torch.sampling import Samplers, draw_type
from alento.engines.torch.stack import TorchStack
from alento.nn.sampling import NO_TOKEN, Sampler, not_a_number

_STEPS_PER_SYNC = 8  # looking for finished rows waits for the device; until then they go on drawing, unused


@torch.no_grad()
def generate(
    stack: TorchStack,
    prompts: Batch,
    embeddings: Tensor,
    sampler: Sampler,
    draws: Tensor,
    *,
    end: int,
    banned: int,
    shortest: int,
    longest: Sequence[int],
    repeats: int = 1,
) -> list[list[int]]:
    """The tokens of `repeats` consecutive rows for each prompt, without the end token, from the current parameters.

    `prompts` is [prompts, time, width], and `embeddings`, [vocabulary, width], maps a token to the next input.
    `draws` is [prompts * repeats, max(longest)], uniform in [0, 1): one for each call of `Sampler.pick`.
    `banned` is never drawn, `end` can be draw number `shortest` at the soonest, and `longest` has each prompt's limit.
    """
    count, most, device = len(prompts.lengths), max(longest), stack.device
    if len(longest) != count or draws.shape != (count * repeats, most) or min(*longest, *prompts.lengths) < 1:
        raise ValueError(
            f"{count} prompts need a step or more each, {count} positive limits and draws of shape "
            f"{(count * repeats, most)}, not lengths {prompts.lengths}, limits {longest} and {tuple(draws.shape)}"
        )
    decoder = Decoder(stack, embeddings, runner_for(device), end=end, banned=banned, repeats=repeats)
    decoder.reserve(count, max(prompts.lengths) + most * repeats)
    samplers = Samplers.of([sampler], len(embeddings), device)
    uniform = draws.to(device, draw_type(device)).reshape(count, repeats, most)
    limits = torch.tensor(longest, device=device)
    drawn = torch.full((count, repeats, most), end, device=device)
    held = torch.arange(count, device=device)  # the prompt in each slot

    def draws_at(index: int) -> Draws:
        return Draws(samplers, uniform[held, :, index], torch.full_like(held, index + 1 >= shortest, dtype=torch.bool))

    drawn[:, :, 0] = decoder.prefill(held, prompts, draws_at(0))
    for index in range(1, most):
        if index % _STEPS_PER_SYNC == 0:
            has_ended = (drawn[held, :, :index] == end).any(dim=2).all(dim=1) | (limits[held] <= index)
            running = (~has_ended).nonzero()[:, 0]
            if not len(running):
                break
            if 2 * len(running) <= len(held):  # dropping slots copies the cache, and graphs must be captured again
                decoder.keep(running)
                held = held[running]
        columns, steps = max(prompts.lengths) + index * repeats, torch.full_like(held, index - 1)
        drawn[held, :, index] = decoder.step(
            range(len(held)), columns, drawn[held, :, index - 1], steps, draws_at(index)
        )
    return [_until(end, row[:limit]) for rows, limit in zip(drawn.tolist(), longest, strict=True) for row in rows]


def _until(end: int, tokens: list[int]) -> list[int]:
    kept = tokens[: tokens.index(end)] if end in tokens else tokens
    if NO_TOKEN in kept:
        raise not_a_number()
    return kept
