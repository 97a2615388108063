"""Draws a token from logits, with temperature, top-k and top-p."""

from dataclasses import dataclass

import numpy as np

from alento.arrays import Floats
from alento.errors import ModelError

NO_TOKEN = -1  # what is drawn from logits that are not numbers


def not_a_number() -> ModelError:
    return ModelError("the model's output is not a number; its weights are damaged, so download it again")


def checked_numbers(samples: Floats) -> Floats:
    if not np.isfinite(samples).all():
        raise not_a_number()
    return samples


@dataclass(frozen=True)
class Sampler:
    temperature: float
    top_k: int
    top_p: float

    @property
    def is_greedy(self) -> bool:
        return self.temperature == 0 or self.top_k == 1 or self.top_p == 0

    def pick(self, logits: Floats, draw: float) -> int:
        """The token that `draw`, uniform in [0, 1), lands on when the candidates stand likeliest first."""
        best = int(logits.argmax())
        if not np.isfinite(logits[best]):
            return NO_TOKEN
        if self.is_greedy:
            return best
        count = min(self.top_k or len(logits), len(logits))
        candidates = np.argpartition(logits, -count)[-count:]
        candidates = candidates[np.lexsort((candidates, -logits[candidates]))]
        mass = np.exp((logits[candidates] - logits[best]).astype(np.float64) / self.temperature).cumsum()
        last = np.searchsorted(mass, self.top_p * mass[-1])  # the candidate that completes top_p stays in
        return int(candidates[np.searchsorted(mass[:last], draw * mass[last], side="right")])
