"""Writes a GGUF, a tensor at a time."""

from collections.abc import Sequence
from contextlib import closing
from itertools import accumulate
from pathlib import Path

import gguf
import numpy as np
from gguf import GGUFValueType

from alento.arrays import Array
from alento.checkpoints.bundle import Bundle, Embedded
from alento.checkpoints.config import read_side_file
from alento.checkpoints.gguf.reading import FILES, NAMES, RANKS, SHAPES, SPEC
from alento.checkpoints.gguf.recipe import Recipe, Rule, matches
from alento.checkpoints.storage import Storage
from alento.checkpoints.weights import StoredTensor
from alento.errors import InputError
from alento.files import atomic_write

_MAX_NAME_BYTES = 63


def write_gguf(bundle: Bundle, recipe: Recipe, path: Path, wanted: str, rules: Sequence[Rule] = ()) -> None:
    named = {f"{space}/{name}": one for space, w in bundle.weights.items() for name, one in w.tensors.items()}
    tensors = dict(sorted(named.items()))
    if idle := [pattern for pattern, _ in rules if not any(matches(pattern, name) for name in tensors)]:
        example = f"{recipe.namespaces[-1]}/*"
        raise InputError(f"no tensor is called {idle[0]}; give a full name, or a name's start such as {example}")
    storages = {name: recipe.storage(name, tensor, wanted, rules) for name, tensor in tensors.items()}
    with atomic_write(path) as file, closing(gguf.GGUFWriter(file.name, "audiocpp")) as writer:
        _describe(writer, bundle, recipe, wanted)
        _add_array(writer, NAMES, list(tensors), GGUFValueType.STRING)
        _add_array(writer, RANKS, [len(tensor.shape) for tensor in tensors.values()], GGUFValueType.INT32)
        _add_array(writer, SHAPES, [size for tensor in tensors.values() for size in tensor.shape], GGUFValueType.INT64)
        for index, (name, tensor) in enumerate(tensors.items()):
            short, storage = name if len(name.encode()) <= _MAX_NAME_BYTES else f"_audiocpp.{index}", storages[name]
            size = storage.size(tensor.shape) or 0
            writer.add_tensor_info(short, tensor.shape or (1,), np.dtype(np.float32), size, _ggml_type(storage))
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for name, tensor in tensors.items():
            writer.write_tensor_data(_converted(name, tensor, storages[name]))


def _describe(writer: gguf.GGUFWriter, bundle: Bundle, recipe: Recipe, wanted: str) -> None:
    writer.add_name(bundle.root.resolve().stem if bundle.root.is_file() else bundle.root.resolve().name)
    for key, value in {"tensor_name_format": "native", "source_format": "packed", "weight_type": wanted}.items():
        writer.add_string(f"audiocpp.{key}", value)
    writer.add_uint32(f"{SPEC}.version", 1)
    writer.add_string(f"{SPEC}.family", recipe.family)
    writer.add_string(f"{SPEC}.json", bundle.spec or recipe.spec)
    sources = {"names": list(bundle.origins), "paths": [path.name for path in bundle.origins.values()]}
    for key, strings in sources.items():
        _add_array(writer, f"audiocpp.tensor_sources.{key}", strings, GGUFValueType.STRING)
    # Not the whole folder, as audio.cpp has it: a recording that lay there would travel with the model.
    names = sorted({*bundle.files, *recipe.files.values(), *recipe.optional_files.values()})
    present = {name: file for name in names if isinstance(file := bundle.file(name), Embedded) or file.is_file()}
    contents = [read_side_file(file) for file in present.values()]
    _add_array(writer, f"{FILES}.names", list(present), GGUFValueType.STRING)
    _add_array(writer, f"{FILES}.offsets", [0, *accumulate(map(len, contents))], GGUFValueType.UINT64)
    _add_array(writer, f"{FILES}.data", b"".join(contents), GGUFValueType.UINT8)


def _add_array(writer: gguf.GGUFWriter, key: str, values: Sequence[object], kind: GGUFValueType) -> None:
    writer.add_key_value(key, values, GGUFValueType.ARRAY, kind)  # audio.cpp refuses a type that is only guessed


def _ggml_type(storage: Storage) -> gguf.GGMLQuantizationType:
    return gguf.GGMLQuantizationType[storage.name.upper()]


def _converted(name: str, tensor: StoredTensor, storage: Storage) -> Array:
    if storage is tensor.storage:
        return tensor.stored.view(np.uint8)
    try:
        with np.errstate(over="raise"):
            return gguf.quantize(tensor.storage.widen(tensor.stored), _ggml_type(storage))
    except FloatingPointError as error:
        raise InputError(f"{name} is too large for {storage.name}; add --keep-type {name}=f32") from error
