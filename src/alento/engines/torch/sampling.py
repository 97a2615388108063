"""`Sampler.pick` for a batch, on the device. Each row has its own settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from alento.nn.sampling import NO_TOKEN, Sampler


def draw_type(device: torch.device) -> torch.dtype:
    """`Sampler.pick` sums probabilities in float64, which Apple's GPUs lack."""
    return torch.float32 if device.type == "mps" else torch.float64


@dataclass(frozen=True)
class Samplers:
    settings: Tensor  # [rows, 3] or [1, 3]: temperature, top-k and top-p. A top-k of 1 is greedy
    candidates: int  # at least the greatest top-k

    @classmethod
    def of(cls, samplers: Sequence[Sampler], vocabulary: int, device: torch.device) -> Self:
        rows = [
            (1, 1, 1) if one.is_greedy else (one.temperature, min(one.top_k or vocabulary, vocabulary), one.top_p)
            for one in samplers
        ]
        return cls(torch.tensor(rows, dtype=draw_type(device), device=device), max(top_k for _, top_k, _ in rows))

    def pick(self, logits: Tensor, draws: Tensor) -> Tensor:
        """Tokens [rows], from logits [rows, vocabulary] and draws [rows].

        If several logits tie for the last place of the top k, `Sampler.pick` may keep another of them.
        """
        temperature, top_k, top_p = self.settings.expand(len(logits), -1).chunk(3, dim=1)
        peak, best = logits.max(dim=1, keepdim=True)
        candidates = logits.topk(self.candidates, sorted=False).indices.sort().values  # ties go to the lower token
        values, order = logits.gather(1, candidates).sort(descending=True, stable=True)
        mass = ((values - peak).to(temperature.dtype) / temperature).exp().cumsum(dim=1)
        last = (mass < top_p * mass.gather(1, top_k.long() - 1)).sum(dim=1, keepdim=True)
        place = (mass <= draws[:, None] * mass.gather(1, last)).sum(dim=1, keepdim=True).minimum(last)
        tokens = torch.where(top_k == 1, best, candidates.gather(1, order.gather(1, place)))
        return tokens.masked_fill(~peak.isfinite(), NO_TOKEN)[:, 0]
