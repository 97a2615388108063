"""The KV cache of one sequence, which grows as needed and can be forked."""

from dataclasses import dataclass, replace
from typing import Self

import torch
from torch import Tensor


@dataclass
class TorchCache:
    """Each block's keys and values, in two parts. No tensor is ever written to, so forks can hold the same ones."""

    shared: list[Tensor]  # for each block [2, rows, kv_heads, head_dim]: the rows from before the fork
    own: list[Tensor]  # the same, for the rows since
    position: int = 0

    @property
    def rows(self) -> int:
        return self.shared[0].shape[1] + self.own[0].shape[1]

    def fork(self) -> Self:
        shared = [_joined(*parts) for parts in zip(self.shared, self.own, strict=True)]
        return replace(self, shared=shared, own=[pairs[:, :0] for pairs in shared])

    def keep_last(self, rows: int) -> None:
        if (excess := self.rows - rows) > 0:
            self.own = [pairs[:, max(0, excess - self.shared[0].shape[1]) :] for pairs in self.own]
            self.shared = [pairs[:, excess:] for pairs in self.shared]

    def extend(self, block: int, pairs: Tensor) -> Tensor:
        """Append to one block, and return all of it. That copy of the shared rows lasts only for its attention."""
        self.own[block] = _joined(self.own[block], pairs)
        return _joined(self.shared[block], self.own[block])


def _joined(earlier: Tensor, later: Tensor) -> Tensor:
    """Along the rows. If one has none, the result is the other, and not a copy of it."""
    if not earlier.shape[1]:
        return later
    return torch.cat([earlier, later], dim=1) if later.shape[1] else earlier
