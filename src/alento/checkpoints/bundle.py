"""A model's files, whether they lie in a folder or inside one GGUF."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, Literal, Self, TypeAlias

from alento.checkpoints.safetensors import open_safetensors
from alento.checkpoints.weights import Layout, Weights
from alento.errors import ModelError


@dataclass(frozen=True)
class Embedded:
    """A file inside another, with as much of `Path` as reading takes."""

    name: str
    container: Path
    data: memoryview = field(repr=False)

    def __str__(self) -> str:
        return f"{self.name} in {self.container}"

    def open(self, mode: Literal["rb"]) -> BinaryIO:
        return io.BytesIO(self.data)


SideFile: TypeAlias = Path | Embedded


@dataclass(frozen=True)
class Bundle:
    root: Path  # the folder, or the GGUF
    files: Mapping[str, SideFile]  # by their names in audio.cpp's layout
    weights: Mapping[str, Weights]  # by namespace
    origins: Mapping[str, Path]  # the file that holds each namespace
    spec: str | None = None  # audio.cpp's description of the model, if a GGUF brought one

    @classmethod
    def of_folder(cls, root: Path, files: Mapping[str, Path], weights: Mapping[str, Path]) -> Self:
        return cls(root, files, {namespace: open_safetensors(path) for namespace, path in weights.items()}, weights)

    def file(self, name: str) -> SideFile:
        """A GGUF that embeds nothing has its side files beside it."""
        return self.files.get(name) or (self.root if self.root.is_dir() else self.root.parent) / name

    def checked(self, namespace: str, layout: Layout, unused: tuple[str, ...] = ()) -> Weights:
        """`unused` are the prefixes of tensors that may be there."""
        found = self.weights[namespace].tensors if namespace in self.weights else {}
        weights = Weights({name: tensor for name, tensor in found.items() if not name.startswith(unused)})
        weights.require(layout, str(self.origins.get(namespace, self.root)))
        return weights

    def paths(self, *names: str) -> list[Path]:
        """Of these side files and all the weights."""
        files = [file for file in map(self.file, names) if isinstance(file, Path)]
        return list(dict.fromkeys([*files, *self.origins.values()]))

    @contextmanager
    def trusting_config(self) -> Iterator[None]:
        """For the arithmetic on a config's values."""
        try:
            yield
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise ModelError(f"the config in {self.root} makes no sense ({error}); download it again") from error
