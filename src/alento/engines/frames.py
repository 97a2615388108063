"""A unit wider than a stack: two of them, which draw a whole frame of residual codes in one call."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from alento.arrays import Floats, Ints
from alento.checkpoints.weights import Weights
from alento.nn.ops import Network, projection
from alento.nn.sampling import NO_TOKEN, Sampler
from alento.nn.transformer import Cache, RunningStack, Stack


@dataclass(frozen=True)
class FrameModel:
    """`backbone` runs along time. For each frame, `depth` starts afresh and runs along the codebooks.

    Its slot 0 takes the backbone's output and gives the frame's mark. Slot 1 takes `opening` and gives code 0.
    Each later slot takes the code before. The heads are tied: they score the rows of the embedding tables.
    """

    name: str
    backbone: Stack
    depth: Stack
    slots: Floats  # [codebooks + 1, width], added to the depth stack's inputs
    opening: Floats  # [width]
    embeddings: Floats  # [codebooks, codes, width]
    heads: Sequence[Weights]  # the marks', then each codebook's

    @property
    def head_networks(self) -> list[Network]:
        return [projection(f"{self.name}-{index}", w) for index, w in enumerate(self.heads)]


@dataclass(frozen=True)
class FrameInput:
    """One row of a batch."""

    x: Floats  # [time, width], for the backbone
    cache: Cache
    sampler: Sampler
    penalties: Floats  # [codebooks, codes]: they divide positive logits and multiply negative ones
    draws: Floats  # float64 [codebooks], for the sampler


@dataclass(frozen=True)
class Frame:
    codes: Ints  # [codebooks]
    mark: int  # the likeliest row of the first head


class RunningFrames(Protocol):
    def new_cache(self) -> Cache: ...

    def decode(self, rows: Sequence[FrameInput]) -> list[Frame | None]:
        """Run the backbone on each row, and draw the frame that follows. None if its logits are not numbers."""


@dataclass(frozen=True)
class SteppedFrames:
    """A frame model run step by step, from the parts that every engine has."""

    model: FrameModel
    backbone: RunningStack
    depth: RunningStack
    heads: Sequence[Callable[..., Floats]]  # each takes `x`

    def new_cache(self) -> Cache:
        return self.backbone.new_cache()

    def decode(self, rows: Sequence[FrameInput]) -> list[Frame | None]:
        model, slots = self.model, [self.depth.new_cache() for _ in rows]
        hidden = self.backbone.decode([row.x for row in rows], [row.cache for row in rows])
        marks = self.heads[0](x=self.depth.decode(list(hidden[:, None] + model.slots[0]), slots)).argmax(axis=1)
        x, codes = np.tile(model.opening, (len(rows), 1)), np.zeros((len(rows), len(model.embeddings)), np.int64)
        for book, head in enumerate(self.heads[1:]):
            logits = head(x=self.depth.decode(list(x[:, None] + model.slots[book + 1]), slots))
            for row, own, drawn in zip(rows, logits, codes, strict=True):
                penalised = np.where(own < 0, own * row.penalties[book], own / row.penalties[book])
                drawn[book] = row.sampler.pick(penalised, row.draws[book])
            x = model.embeddings[book, codes[:, book]]
        return [
            None if NO_TOKEN in drawn else Frame(drawn, int(mark)) for drawn, mark in zip(codes, marks, strict=True)
        ]
