"""A checkpoint's tensors under their own names, read only when they are asked for."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

from alento.arrays import Array, Floats, Ints
from alento.checkpoints.storage import Storage
from alento.errors import ModelError

Shape: TypeAlias = tuple[int, ...]
Layout: TypeAlias = dict[str, Shape]

MAX_REPEATS = 128  # of layers, stages or codebooks; the models have at most 16


@dataclass(frozen=True)
class StoredTensor:
    shape: Shape
    stored: Array  # mapped from disk; its first axis is the tensor's
    storage: Storage


@dataclass(frozen=True)
class Weights:
    """A view of the tensors under one prefix: `(w / "layers" / 0 / "fc1").weight`."""

    tensors: Mapping[str, StoredTensor]
    path: str = ""

    def __truediv__(self, name: str | int) -> "Weights":
        return Weights(self.tensors, f"{self.path}.{name}" if self.path else str(name))

    @property
    def exists(self) -> bool:
        return self.path in self.tensors

    @property
    def shape(self) -> Shape:
        return self.tensors[self.path].shape

    def read(self, rows: Ints | slice = slice(None)) -> Floats:
        tensor = self.tensors[self.path]
        return tensor.storage.widen(tensor.stored[rows])

    @property
    def weight(self) -> Floats:
        return (self / "weight").read()

    @property
    def bias(self) -> Floats | None:
        bias = self / "bias"
        return bias.read() if bias.exists else None

    def require(self, layout: Layout, source: str) -> None:
        """Fail, naming the tensor, unless these are exactly the tensors of `layout`."""
        remedy = "download the model again, or check that its config belongs to these weights"
        for name, shape in layout.items():
            if name not in self.tensors:
                raise ModelError(f"{source} lacks the tensor {name}; {remedy}")
            if (found := self.tensors[name].shape) != shape:
                raise ModelError(f"{source}: tensor {name} is {list(found)}, not {list(shape)}; {remedy}")
        if unexpected := sorted(self.tensors.keys() - layout.keys()):
            raise ModelError(f"{source} has the unexpected tensor {unexpected[0]}; {remedy}")


def layer(name: str, *shape: int, bias: bool = True) -> Layout:
    """The layout of a linear map, convolution, norm or embedding whose weight has this shape."""
    return {f"{name}.weight": shape} | ({f"{name}.bias": shape[:1]} if bias else {})


def merge(*layouts: Layout) -> Layout:
    return {name: shape for layout in layouts for name, shape in layout.items()}


def under(prefix: str, *layouts: Layout) -> Layout:
    return {f"{prefix}.{name}": shape for name, shape in merge(*layouts).items()}


def repeat(prefix: str, count: int, *layouts: Layout) -> Layout:
    if count not in range(1, MAX_REPEATS + 1):
        raise ModelError(f"the model's config asks for {count} of {prefix}, not 1 to {MAX_REPEATS}; download it again")
    return merge(*(under(f"{prefix}.{index}", *layouts) for index in range(count)))
