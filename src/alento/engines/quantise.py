"""Block int8, the one kind of 8-bit weight that every engine uses."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from alento.arrays import Floats
from alento.checkpoints.storage import BLOCK, Q8_0
from alento.checkpoints.weights import Weights

Blocks: TypeAlias = tuple[NDArray[np.int8], NDArray[np.float16]]  # codes [outputs, blocks, 32], and their scales


def in_blocks(weight: Floats) -> Floats:
    """From [outputs, inputs] to [outputs, blocks, 32], padded with zeros."""
    return np.pad(weight, ((0, 0), (0, -weight.shape[1] % BLOCK))).reshape(len(weight), -1, BLOCK)


def quantise(weight: Floats) -> Blocks:
    """From [outputs, inputs]. This is GGUF's Q8_0."""
    blocks = in_blocks(weight)
    scales = (np.abs(blocks).max(axis=-1) / 127).astype(np.float16)
    divisors = np.where(scales == 0, 1, scales).astype(np.float32)
    return np.rint(blocks / divisors[..., None]).clip(-127, 127).astype(np.int8), scales


def blocks_of(maps: Sequence[Weights]) -> Blocks:
    """Of linear maps whose outputs stand side by side. Those that are stored in blocks are not rounded again."""
    tensors = [w.tensors[(w / "weight").path] for w in maps]
    parts = [
        (tensor.stored["codes"], tensor.stored["scale"]) if tensor.storage is Q8_0 else quantise(w.weight)
        for w, tensor in zip(maps, tensors, strict=True)
    ]
    return np.concatenate([codes for codes, _ in parts]), np.concatenate([scales for _, scales in parts])
