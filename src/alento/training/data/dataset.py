"""Examples in shards on disk. A shard is a safetensors file, and an array is read only when it is asked for."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
import safetensors.numpy
from safetensors import safe_open

from alento.arrays import Array, Floats
from alento.files import atomic_write

_INDEX = "index.json"  # each shard's number of examples; written last, so it marks a dataset as complete
_FULL_SCALE = 32_767


@dataclass(frozen=True)
class Label:
    text: str  # in its spoken form
    language: str
    speaker: str
    corpus: str
    length: int  # in speech tokens


Row: TypeAlias = tuple[Label, Mapping[str, Array]]


@dataclass(frozen=True, eq=False)
class Example:
    label: Label
    _index: int
    _files: Mapping[str, Any] = field(repr=False)  # for each array's name, the open file that holds it
    _same_speaker: list[Self] = field(repr=False)  # in its shard, itself included

    def __getitem__(self, name: str) -> Array:
        return np.asarray(self._files[name].get_tensor(f"{self._index}.{name}"))

    def __contains__(self, name: str) -> bool:
        return name in self._files

    @property
    def samples(self) -> Floats:
        """At the model's rate, and a whole number of tokens long."""
        return self["samples"].astype(np.float32) / _FULL_SCALE

    def reference(self, rng: np.random.Generator) -> Self:
        """Another example by the same speaker, or this one if the shard has no other."""
        others = [other for other in self._same_speaker if other is not self] or [self]
        return others[rng.integers(len(others))]


@dataclass(frozen=True)
class Shard:
    paths: tuple[Path, ...]  # files with different arrays of the same examples
    count: int

    def read(self) -> list[Example]:
        opened: list[Any] = [safe_open(path, "np") for path in self.paths]
        files = {key.partition(".")[2]: file for file in opened for key in file.keys()}  # noqa: SIM118
        speakers: dict[str, list[Example]] = {}
        examples = []
        for index, label in enumerate(_labels(opened[0])):
            examples.append(Example(label, index, files, speakers.setdefault(label.speaker, [])))
            speakers[label.speaker].append(examples[-1])
        return examples


@dataclass(frozen=True)
class Dataset:
    shards: tuple[Shard, ...]

    @classmethod
    def open(cls, *folders: Path) -> Self:
        """The later folders add arrays to the first one's examples."""
        counts = json.loads((folders[0] / _INDEX).read_bytes())
        return cls(tuple(Shard(tuple(shard_path(f, i) for f in folders), count) for i, count in enumerate(counts)))

    def __len__(self) -> int:
        return sum(shard.count for shard in self.shards)

    def __add__(self, other: "Dataset") -> "Dataset":
        return Dataset(self.shards + other.shards)

    def examples(self) -> Iterable[Example]:
        return (example for shard in self.shards for example in shard.read())


def shard_path(folder: Path, index: int) -> Path:
    return folder / f"{index:06}.safetensors"


def write_shard(path: Path, rows: Sequence[Row]) -> None:
    arrays = {f"{i}.{name}": np.ascontiguousarray(x) for i, (_, own) in enumerate(rows) for name, x in own.items()}
    labels = json.dumps([astuple(label) for label, _ in rows])
    with atomic_write(path) as file:
        file.write(safetensors.numpy.save(arrays, {"labels": labels}))


def is_complete(folder: Path) -> bool:
    return (folder / _INDEX).exists()


def write_index(folder: Path, shard_count: int) -> None:
    counts = [len(_labels(safe_open(shard_path(folder, index), "np"))) for index in range(shard_count)]
    with atomic_write(folder / _INDEX) as file:
        file.write(json.dumps(counts).encode())


def stored_samples(samples: Floats) -> Array:
    return np.asarray(np.round(samples.clip(-1, 1) * _FULL_SCALE), np.int16)


def _labels(file: Any) -> list[Label]:
    return [Label(*values) for values in json.loads(file.metadata()["labels"])]
