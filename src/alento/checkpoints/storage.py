"""The types that weights are stored in."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from alento.arrays import Array, Floats

BLOCK = 32


@dataclass(frozen=True)
class Storage:
    name: str
    dtype: np.dtype[Any]
    widen: Callable[[Array], Floats]
    block: int = 1  # weights in one element, along the last axis

    def size(self, shape: tuple[int, ...]) -> int | None:
        """In bytes. None if this type cannot hold that shape."""
        if self.block > 1 and (len(shape) < 2 or shape[-1] % self.block):
            return None
        return math.prod(shape) // self.block * self.dtype.itemsize

    def view(self, data: memoryview, shape: tuple[int, ...]) -> Array:
        return np.frombuffer(data, self.dtype).reshape((*shape[:-1], -1) if shape else (1,))


def _from_ieee(stored: Array) -> Floats:
    return np.require(stored, np.float32, "A")


def _from_bfloat16(stored: Array) -> Floats:
    return np.left_shift(stored, 16, dtype=np.uint32).view(np.float32)


def _from_blocks(stored: Array) -> Floats:
    weights: Floats = stored["codes"] * stored["scale"].astype(np.float32)[..., None]
    return weights.reshape(*stored.shape[:-1], stored.shape[-1] * BLOCK)


F32 = Storage("f32", np.dtype("<f4"), _from_ieee)
F16 = Storage("f16", np.dtype("<f2"), _from_ieee)
BF16 = Storage("bf16", np.dtype("<u2"), _from_bfloat16)
Q8_0 = Storage("q8_0", np.dtype([("scale", "<f2"), ("codes", "i1", BLOCK)]), _from_blocks, BLOCK)
STORAGES = {storage.name: storage for storage in (F32, F16, BF16, Q8_0)}
