"""A unit wider than a stack: a language model, from one token to the next."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np

from alento.arrays import Floats
from alento.nn.sampling import Sampler
from alento.nn.transformer import Cache, RunningStack

C = TypeVar("C")


@dataclass(frozen=True)
class Vocabulary:
    embeddings: Floats  # [tokens, width]: the stack's input after each token
    end: int
    banned: int  # never drawn


@dataclass(frozen=True)
class Draw:
    """How one row's next token is drawn."""

    sampler: Sampler
    uniform: float  # in [0, 1)
    may_end: bool


class RunningTokens(Protocol[C]):
    """Each row has a cache of the engine's own type, and ends when the last reference to that is dropped.

    A row whose logits are not numbers draws `NO_TOKEN`.
    """

    def prefill(self, prompts: Sequence[Floats], draws: Sequence[Draw]) -> tuple[list[C], list[int]]:
        """Run prompts, each [time, width]. Returns each row's cache and first token."""

    def step(self, caches: Sequence[C], tokens: Sequence[int], draws: Sequence[Draw]) -> list[int]:
        """From each row's last token to its next. The rows may be any of those that have been prefilled."""


@dataclass(frozen=True)
class SteppedTokens:
    """For a stack that runs on the host: embedding and sampling are in numpy."""

    stack: RunningStack
    vocabulary: Vocabulary

    def prefill(self, prompts: Sequence[Floats], draws: Sequence[Draw]) -> tuple[list[Cache], list[int]]:
        caches = [self.stack.new_cache() for _ in prompts]
        return caches, self._decode(prompts, caches, draws)

    def step(self, caches: Sequence[Cache], tokens: Sequence[int], draws: Sequence[Draw]) -> list[int]:
        return self._decode([self.vocabulary.embeddings[token, None] for token in tokens], caches, draws)

    def _decode(self, xs: Sequence[Floats], caches: Sequence[Cache], draws: Sequence[Draw]) -> list[int]:
        tokens = []
        for logits, draw in zip(self.stack.decode(xs, caches), draws, strict=True):
            logits[self.vocabulary.banned] = -np.inf
            if not draw.may_end:
                logits[self.vocabulary.end] = -np.inf
            tokens.append(draw.sampler.pick(logits, draw.uniform))
        return tokens
