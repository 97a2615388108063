"""Maps a safetensors file.

The `safetensors` package cannot give bfloat16 to numpy, nor say which tensor a truncated file lost.
"""

import json
import math
import mmap
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from alento.arrays import Array, Floats
from alento.checkpoints.weights import StoredTensor, Weights
from alento.errors import ModelError

MAX_HEADER_BYTES = 16 << 20


def _from_ieee(stored: Array) -> Floats:
    return np.require(stored, np.float32, "A")


def _from_bfloat16(stored: Array) -> Floats:
    return np.left_shift(stored, 16, dtype=np.uint32).view(np.float32)


_TYPES: dict[str, tuple[str, Callable[[Array], Floats]]] = {
    "F32": ("<f4", _from_ieee),
    "F16": ("<f2", _from_ieee),
    "BF16": ("<u2", _from_bfloat16),
}


def open_safetensors(path: Path) -> Weights:
    try:
        with path.open("rb") as file:
            mapped = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        header_bytes = int.from_bytes(mapped[:8], "little")
        if header_bytes > MAX_HEADER_BYTES:
            raise ValueError("the header is too long")
        header = json.loads(bytes(mapped[8 : 8 + header_bytes]))
        header.pop("__metadata__", None)
        in_file_order = sorted(header.items(), key=lambda item: item[1]["data_offsets"])
        data = mapped[8 + header_bytes :]
        return Weights({name: _tensor(path, name, entry, data) for name, entry in in_file_order})
    except OSError as error:
        raise ModelError(f"cannot read {path}: {error.strerror}; download the model again") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ModelError(f"{path} is not a whole safetensors file; download the model again") from error


def _tensor(path: Path, name: str, entry: dict[str, Any], data: memoryview) -> StoredTensor:
    if entry["dtype"] not in _TYPES:
        raise ModelError(f"{path}: tensor {name} has type {entry['dtype']}; use F32, F16 or BF16 weights")
    dtype, widen = _TYPES[entry["dtype"]]
    shape = tuple(entry["shape"])
    start, end = entry["data_offsets"]
    if len(data[start:end]) != math.prod(shape) * np.dtype(dtype).itemsize:
        raise ModelError(f"{path}: tensor {name} is truncated; download the model again")
    return StoredTensor(shape, np.frombuffer(data[start:end], dtype).reshape(shape), widen)
