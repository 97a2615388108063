"""Block int8, the one kind of 8-bit weight that every engine uses."""

import numpy as np
from numpy.typing import NDArray

from alento.arrays import Floats

BLOCK = 32


def quantise(weight: Floats) -> tuple[NDArray[np.int8], NDArray[np.float16]]:
    """[outputs, inputs] to codes [outputs, blocks, 32] and scales [outputs, blocks].

    This is GGUF's Q8_0, and weights that were Q8_0 once come back as the same codes and scales.
    """
    blocks = np.pad(weight, ((0, 0), (0, -weight.shape[1] % BLOCK))).reshape(len(weight), -1, BLOCK)
    scales = (np.abs(blocks).max(axis=-1) / 127).astype(np.float16)
    divisors = np.where(scales == 0, 1, scales).astype(np.float32)
    return np.rint(blocks / divisors[..., None]).clip(-127, 127).astype(np.int8), scales
