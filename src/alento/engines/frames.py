"""A unit wider than a stack: two of them, which draw a whole frame of residual codes in one call."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from alento.arrays import Floats, Ints
from alento.checkpoints.weights import Weights
from alento.engines.sampling import Sampler
from alento.engines.stack import Cache, RunningStack, Stack
from alento.engines.vocabulary import Network, projection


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
class Frame:
    codes: Ints  # [codebooks]
    mark: int  # the likeliest row of the first head


class RunningFrames(Protocol):
    def new_cache(self) -> Cache: ...

    def frame(self, x: Floats, cache: Cache, sampler: Sampler, penalties: Floats, draws: Floats) -> Frame:
        """Run the backbone on the rows `x`, and draw the frame that follows them.

        `penalties`, [codebooks, codes], divide positive logits and multiply negative ones.
        `draws`, float64 [codebooks], are the sampler's.
        """


@dataclass(frozen=True)
class SteppedFrames:
    """A frame model run step by step, from the parts that every engine has."""

    model: FrameModel
    backbone: RunningStack
    depth: RunningStack
    heads: Sequence[Callable[..., Floats]]  # each takes `x`

    def new_cache(self) -> Cache:
        return self.backbone.new_cache()

    def frame(self, x: Floats, cache: Cache, sampler: Sampler, penalties: Floats, draws: Floats) -> Frame:
        model, slots = self.model, self.depth.new_cache()
        y = self.depth.run(np.vstack([self.backbone.run(x, cache, keep=1), model.opening]) + model.slots[:2], slots)
        mark = int(self.heads[0](x=y[:1]).argmax())
        codes: list[int] = []
        for book, (head, penalty, draw) in enumerate(zip(self.heads[1:], penalties, draws, strict=True)):
            if book:
                y = self.depth.run((model.embeddings[book - 1, codes[-1]] + model.slots[book + 1])[None], slots)
            (logits,) = head(x=y[-1:])
            codes.append(sampler.pick(np.where(logits < 0, logits * penalty, logits / penalty), draw))
        return Frame(np.array(codes), mark)
