"""audio.cpp's additions to GGUF: true names, true shapes and embedded files."""

import math
from collections import defaultdict
from functools import lru_cache
from itertools import pairwise
from pathlib import Path, PureWindowsPath

import numpy as np

from alento.checkpoints.bundle import Bundle, Embedded
from alento.checkpoints.gguf.container import MAX_ENTRIES, Container, Damage, read_container
from alento.checkpoints.identity import file_version
from alento.checkpoints.weights import StoredTensor, Weights
from alento.errors import ModelError

FILES, SPEC = "audiocpp.embedded_files", "audiocpp.model_spec"
NAMES, RANKS, SHAPES = "audiocpp.tensor_names", "audiocpp.tensor_ranks", "audiocpp.tensor_shapes"


def gguf_in(folder: Path) -> Path | None:
    """`model.gguf`, else the only one."""
    found = sorted(folder.glob("model.gguf")) or sorted(folder.glob("*.[gG][gG][uU][fF]"))
    if len(found) > 1:
        raise ModelError(f"{folder} holds several models ({', '.join(path.name for path in found)}); name the file")
    return found[0] if found else None


def open_gguf(path: Path) -> Bundle:
    return _open(path, file_version(path))


@lru_cache(maxsize=1)  # a load opens the file once to learn its family, and again to read it
def _open(path: Path, _version: object) -> Bundle:
    container = read_container(path)
    try:
        files, tensors = _files(container, path), _tensors(container)
    except Damage as damage:
        raise damage.error(path) from None
    weights = {namespace: Weights(named) for namespace, named in tensors.items()}
    spec = container.fields.get(f"{SPEC}.json")
    return Bundle(path, files, weights, dict.fromkeys(weights, path), spec if isinstance(spec, str) else None)


def _strings(container: Container, key: str) -> list[str]:
    if not isinstance(found := container.fields.get(key, []), list):
        raise Damage(f"{key} is not a list of strings")
    return found


def _integers(container: Container, key: str) -> list[int]:
    found = container.fields.get(key)
    if not (isinstance(found, np.ndarray) and found.ndim and found.dtype.kind in "iu") or len(found) > 4 * MAX_ENTRIES:
        raise Damage(f"{key} is missing, or is not a list of whole numbers")
    return list(found.tolist())


def _files(container: Container, path: Path) -> dict[str, Embedded]:
    names = _strings(container, f"{FILES}.names")
    if isinstance(data := container.fields.get(f"{FILES}.data"), np.ndarray) and data.ndim:
        offsets = _integers(container, f"{FILES}.offsets")
        if offsets[:1] != [0] or offsets != sorted(offsets) or offsets[-1] > len(data):
            raise Damage("the places of its embedded files are out of order or out of range")
        contents = [data[start:end].data for start, end in pairwise(offsets)]
    else:
        older = _strings(container, f"{FILES}.contents")
        contents = [memoryview(text.encode(errors="surrogateescape")) for text in older]
    if len(contents) != len(names):
        raise Damage("its embedded files and their names do not match")
    for name in names:
        if not name or (place := PureWindowsPath(name[:4096])).anchor or ".." in place.parts:
            raise Damage(f"it embeds a file called {name[:80]!r}, which is outside the model")
    return {name: Embedded(name, path, content) for name, content in zip(names, contents, strict=True)}


def _tensors(container: Container) -> dict[str, dict[str, StoredTensor]]:
    entries = container.tensors
    names = _strings(container, NAMES) or [entry.name for entry in entries]
    shapes = [entry.shape for entry in entries]
    if RANKS in container.fields or SHAPES in container.fields:
        ranks, sizes = _integers(container, RANKS), _integers(container, SHAPES)
        if not set(ranks) <= set(range(5)) or sum(ranks) != len(sizes) or min(sizes, default=1) < 1:
            raise Damage("its ranks and shapes do not match")
        shapes = [tuple(sizes[start:end]) for start, end in pairwise(np.cumsum([0, *ranks]))]
    if not len(entries) == len(shapes) == len(names) == len(set(names)):
        raise Damage("its tensors and their names or shapes do not match")
    tensors: dict[str, dict[str, StoredTensor]] = defaultdict(dict)
    for entry, full_name, shape in zip(entries, names, shapes, strict=True):
        if math.prod(shape) != math.prod(entry.shape) or entry.storage.size(shape) is None:
            raise Damage(f"tensor {full_name[:80]} has two different shapes")
        namespace, _, name = full_name.partition("/")
        tensors[namespace][name] = StoredTensor(shape, entry.storage.view(entry.data, shape), entry.storage)
    return tensors
