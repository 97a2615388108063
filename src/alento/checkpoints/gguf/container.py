"""Maps a GGUF file. The `gguf` package's reader takes seconds over an embedded tokenizer, a byte at a time."""

import math
import mmap
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from alento.arrays import Array
from alento.checkpoints.storage import BF16, F16, F32, Q8_0, Storage
from alento.errors import ModelError

Field: TypeAlias = str | list[str] | Array  # a single number is an array with no axes

MAX_ENTRIES = 1 << 14  # keys, tensors, or strings in an array; the models have under a thousand
MAX_STRING_BYTES = 64 << 20  # all together

_STRING, _ARRAY = 8, 9
_NUMBERS = dict(enumerate("u1 i1 u2 i2 u4 i4 f4 u1".split())) | {10: "u8", 11: "i8", 12: "f8"}
_STORAGES = {0: F32, 1: F16, 8: Q8_0, 30: BF16}
_MAX_RANK, _ALIGNMENT = 4, 32


class Damage(Exception):
    """Completes "the file is damaged: ..."."""

    def error(self, path: Path) -> ModelError:
        return ModelError(f"{path} is damaged: {self}; download or convert it again")


class Entry(NamedTuple):
    name: str
    shape: tuple[int, ...]  # outermost first
    storage: Storage
    data: memoryview


@dataclass(frozen=True)
class Container:
    fields: dict[str, Field]
    tensors: list[Entry]


class _Cursor:
    def __init__(self, data: memoryview) -> None:
        self._data, self.offset, self._budget = data, 0, MAX_STRING_BYTES

    def take(self, size: int) -> memoryview:
        if size > len(self._data) - self.offset:
            raise Damage("it ends inside its header")
        self.offset += size
        return self._data[self.offset - size : self.offset]

    def integer(self, size: int, limit: float = math.inf) -> int:
        if (value := int.from_bytes(self.take(size), "little")) > limit:
            raise Damage(f"it has a count of {value:,}, which is over the limit")
        return value

    def string(self) -> str:
        size = self.integer(8, self._budget)
        self._budget -= size + 256  # an empty string costs memory and time too
        return str(self.take(size), errors="surrogateescape")

    def field(self) -> Field:
        kind, count = self.integer(4), None
        if kind == _ARRAY:
            kind = self.integer(4)
            count = self.integer(8, MAX_ENTRIES if kind == _STRING else math.inf)
        if kind == _STRING:
            return self.string() if count is None else [self.string() for _ in range(count)]
        if kind not in _NUMBERS:
            raise Damage(f"it has a value of the unknown type {kind}")
        dtype = np.dtype(f"<{_NUMBERS[kind]}")
        numbers = np.frombuffer(self.take(dtype.itemsize * (1 if count is None else count)), dtype)
        return numbers.reshape(()) if count is None else numbers


def read_container(path: Path) -> Container:
    try:
        with path.open("rb") as file:
            if file.read(8) not in (b"GGUF\2\0\0\0", b"GGUF\3\0\0\0"):
                raise ModelError(f"{path} is not a GGUF file of version 2 or 3; give one, or a model's folder")
            return _parse(memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)), path)
    except OSError as error:
        raise ModelError(f"cannot read {path}: {error.strerror}") from error
    except Damage as damage:
        raise damage.error(path) from None


def _parse(data: memoryview, path: Path) -> Container:
    cursor = _Cursor(data)
    cursor.take(8)
    tensor_count, field_count = cursor.integer(8, MAX_ENTRIES), cursor.integer(8, MAX_ENTRIES)
    fields: dict[str, Field] = {}
    for _ in range(field_count):
        key = cursor.string()
        fields[key] = cursor.field()
        if key == "general.architecture" and str(fields[key]) != "audiocpp":  # before a chat model's long vocabulary
            raise ModelError(f"{path} holds a model of the kind {str(fields[key])[:40]!r}; give Sopro or VieNeu")
    table = []
    for _ in range(tensor_count):
        name, sizes = cursor.string(), [cursor.integer(8, 1 << 31) for _ in range(cursor.integer(4, _MAX_RANK))]
        table.append((name, tuple(reversed(sizes)), cursor.integer(4), cursor.integer(8)))
    alignment = fields.get("general.alignment", np.array(_ALIGNMENT, np.uint32))
    if not (isinstance(alignment, np.ndarray) and alignment.dtype == np.uint32 and not alignment.ndim and alignment):
        raise Damage("its alignment is not a positive number")
    body = data[cursor.offset + -cursor.offset % int(alignment) :]
    tensors = []
    for name, shape, kind, start in table:
        if not (storage := _STORAGES.get(kind)):
            raise ModelError(f"{path}: tensor {name[:80]} has GGML type {kind}; use an f32, f16, bf16 or q8_0 file")
        if not (size := storage.size(shape)) or len(stored := body[start : start + size]) != size:
            raise Damage(f"tensor {name[:80]} is truncated or misshapen")
        tensors.append(Entry(name, shape, storage, stored))
    if sum(len(entry.data) for entry in tensors) > len(body):  # or a small file could stand for a vast model
        raise Damage("its tensors overlap")
    return Container(fields, tensors)
