"""Linear maps in the layout that a kernel reads, written once and then mapped from disk."""

import json
import mmap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from alento.arrays import Array
from alento.checkpoints.storage import BLOCK
from alento.checkpoints.weights import Weights
from alento.engines.engine import Precision
from alento.engines.native.library import Kernel
from alento.engines.native.structures import Matrix
from alento.engines.quantise import blocks_of
from alento.engines.store import Store
from alento.nn.transformer import fuse

_DATA, _INDEX = "matrices.bin", "matrices.json"
_LINE = 64  # bytes


@dataclass(frozen=True)
class Linear:
    parts: Sequence[Weights]  # whose outputs stand side by side
    gated: bool = False  # the first half of the outputs gates the second


class Packed:
    """The matrices point into a mapping that lasts as long as this object."""

    def __init__(
        self, store: Store, name: str, kernel: Kernel, precision: Precision, maps: Mapping[str, Linear]
    ) -> None:
        folder = store.entry(f"{name}-{kernel.name}-{precision}", lambda at: _write(at, kernel, precision, maps))
        with (folder / _DATA).open("rb") as file:
            self.data = np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), np.uint8)
        self.matrices = {
            key: Matrix(**{part: self.data.ctypes.data + offset for part, offset in offsets.items()}, **sizes)
            for key, (offsets, sizes) in json.loads((folder / _INDEX).read_bytes()).items()
        }


def _write(folder: Path, kernel: Kernel, precision: Precision, maps: Mapping[str, Linear]) -> None:
    index = {}
    with (folder / _DATA).open("wb") as file:
        for key, linear in maps.items():
            weight, bias = fuse(linear.parts)
            offsets: dict[str, int] = {}
            index[key] = offsets, {"outputs": len(weight), "inputs": weight.shape[1]}
            if precision == "int8":
                codes, scales = blocks_of(linear.parts)
                parts: dict[str, Array] = {"scales": scales, "weights": codes.reshape(len(codes), -1)}
            else:
                parts = {"weights": np.pad(weight, ((0, 0), (0, -weight.shape[1] % BLOCK))).astype(np.float16)}
            parts = {
                part: _arranged(kernel, _in_panels(rows, kernel.panel, linear.gated)) for part, rows in parts.items()
            }
            if bias is not None:
                parts["bias"] = _in_panels(bias[:, None], kernel.panel, linear.gated)
            for part, array in parts.items():
                file.write(bytes(-file.tell() % _LINE))
                offsets[part] = file.tell()
                file.write(array.tobytes())
    (folder / _INDEX).write_text(json.dumps(index))


def _in_panels(rows: Array, panel: int, gated: bool) -> Array:
    """Padded to whole panels. A gated map's panels each hold half gates, and then the values that they gate."""
    sides, width = 2 if gated else 1, rows.shape[1]
    parts = rows.reshape(sides, -1, width)
    parts = np.pad(parts, ((0, 0), (0, -parts.shape[1] % (panel // sides)), (0, 0)))
    return parts.reshape(sides, -1, panel // sides, width).transpose(1, 0, 2, 3).reshape(-1, width)


def _arranged(kernel: Kernel, matrix: Array) -> Array:
    source, target = np.ascontiguousarray(matrix), np.empty(matrix.size, matrix.dtype)
    kernel.library.alento_arrange(
        kernel.address, source.ctypes.data, *source.shape, source.itemsize, target.ctypes.data
    )
    return target
