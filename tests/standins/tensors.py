"""Random tensors, and safetensors files written as the published ones are."""

import json
import math

import numpy as np


def random_tensors(layout, seed):
    """Nothing keeps its initial value: a norm of ones or a tiny layer scale would hide mistakes."""
    rng = np.random.default_rng(seed)
    return {name: _random(name, shape, rng).astype(np.float32, copy=False) for name, shape in layout.items()}


def _random(name, shape, rng):
    normal = rng.standard_normal(shape, np.float32)
    if name.endswith("window"):
        return np.hanning(shape[0] + 1)[:-1] ** 0.9
    if name.endswith(".fb"):
        return _filterbank(*shape) * rng.uniform(0.8, 1.2, shape[1])
    if name.endswith(("scale", "gamma")):
        return rng.uniform(0.2, 0.6, shape)
    if name.endswith("bias"):
        return 0.1 * normal
    if len(shape) == 1:
        return 1 + 0.2 * normal
    if name.endswith(("emb.weight", "pos_emb", "queries")):
        return normal
    return normal / np.float32(math.sqrt(math.prod(shape[1:])))


def _filterbank(bins, bands):
    edges = (np.geomspace(1, 12, bands + 2) - 1) / 11 * (bins - 1)
    return np.stack(
        [np.interp(np.arange(bins), edges[i : i + 3] + np.arange(-1, 2), [0, 1, 0]) for i in range(bands)], 1
    )


def write_safetensors(path, tensors, dtype="F32", metadata=None):
    def stored(array):
        if dtype == "BF16":
            return (array.view(np.uint32) >> 16).astype("<u2")
        return array.astype({"F32": "<f4", "F16": "<f2"}[dtype], copy=False)

    header, offset = {"__metadata__": metadata} if metadata else {}, 0
    for name in sorted(tensors):
        end = offset + tensors[name].size * (4 if dtype == "F32" else 2)
        header[name] = {"dtype": dtype, "shape": list(tensors[name].shape), "data_offsets": [offset, end]}
        offset = end
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 8)
    with path.open("wb") as file:
        file.write(len(text).to_bytes(8, "little") + text)
        for name in sorted(tensors):
            file.write(stored(tensors[name]).tobytes())
