"""Maps a safetensors file.

The `safetensors` package cannot give bfloat16 to numpy, nor say which tensor a truncated file lost.
"""

import json
import mmap
from pathlib import Path
from typing import Any

from alento.checkpoints.storage import STORAGES
from alento.checkpoints.weights import StoredTensor, Weights
from alento.errors import ModelError

MAX_HEADER_BYTES = 16 << 20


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
    if entry["dtype"] not in ("F32", "F16", "BF16"):
        raise ModelError(f"{path}: tensor {name} has type {entry['dtype']}; use F32, F16 or BF16 weights")
    storage, shape = STORAGES[entry["dtype"].lower()], tuple(entry["shape"])
    start, end = entry["data_offsets"]
    if len(data[start:end]) != storage.size(shape):
        raise ModelError(f"{path}: tensor {name} is truncated; download the model again")
    return StoredTensor(shape, storage.view(data[start:end], shape), storage)
