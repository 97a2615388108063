"""A graph for the browser: it holds several networks, and the arithmetic and the loops around them."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import DTypeLike
from onnx import ValueInfoProto, helper

from alento.arrays import Array, Floats
from alento.checkpoints.weights import Weights
from alento.engines.onnx.graph import Graph, element_type
from alento.engines.onnx.recording import Recorded, recorded
from alento.engines.quantise import Blocks, quantise
from alento.nn.ops import Network, Value

_SMALL_MATRIX = 4096  # numbers; narrowing so few saves nothing


class Program(Graph):
    """With `compact`, matrices are stored in 16 bits. ONNX Runtime widens them once, when it loads the graph."""

    def __init__(self, folder: Path, compact: bool) -> None:
        super().__init__(folder)
        self._compact = compact
        self._provided: dict[str, str] = {}
        self._stored: dict[object, str] = {}

    def provide(self, **tensors: str) -> None:
        """What is recorded from here on gets these, where it asks for inputs of their names."""
        self._provided |= tensors

    def input(self, name: str, shape: Sequence[int | str | None], dtype: DTypeLike = np.float32) -> str:
        """The axis of free length has a name, by which the browser knows it."""
        return self._provided.get(name) or super().input(name, [size or f"{name}.rows" for size in shape], dtype)

    def matrix(self, name: str, width: int) -> Recorded:
        return self.value(self.input(name, [None, width]), width)

    def integers(self, name: str) -> str:
        return self.input(name, [None], np.int64)

    def value(self, tensor: str, width: int) -> Recorded:
        return Widened(self, tensor, width, int8=False)

    def look_up(self, table: Weights | Floats, rows: str) -> Recorded:
        return self.value(rows, 0).embed(table)

    @contextmanager
    def in_float32(self) -> Iterator[None]:
        """Matrices that are recorded in the block are not narrowed, as filterbanks and windows must not be."""
        compact, self._compact = self._compact, False
        yield
        self._compact = compact

    def length(self, tensor: str, axis: int = 0) -> str:
        """[1], as are all the counts here."""
        return self.op("Shape", tensor, start=axis, end=axis + 1)

    def counting(self, count: str) -> str:
        """0, 1, ... up to `count`."""
        return self.op("Range", np.array(0), self.op("Squeeze", count), np.array(1))

    def exact(self, array: Array) -> str:
        """A constant that is never narrowed."""
        return super()._constant(array)

    def results(self, dtype: DTypeLike = np.float32, **tensors: str) -> None:
        for name, tensor in tensors.items():
            self.named_output(name, tensor, dtype)

    def loop(
        self, most: str, carried: Mapping[str, DTypeLike], body: Callable[..., tuple[str, Sequence[str]]]
    ) -> list[str]:
        """`body` takes the carried tensors, and returns whether to go on and their next values."""
        start, names = len(self._proto.node), [f"carried.{name}" for name in carried]
        go_on, updated = body(*names)

        def ports(names: Sequence[str]) -> list[ValueInfoProto]:
            kinds = map(element_type, carried.values())
            return [helper.make_tensor_value_info(name, kind, None) for name, kind in zip(names, kinds, strict=True)]

        turn = helper.make_tensor_value_info("loop.turn", element_type(np.int64), [])
        going, goes_on = (helper.make_tensor_value_info(n, element_type(bool), []) for n in ("loop.going", go_on))
        inner = helper.make_graph(
            self._proto.node[start:], "body", [turn, going, *ports(names)], [goes_on, *ports(updated)]
        )
        del self._proto.node[start:]
        return self.op_with_outputs(len(names), "Loop", self.op("Squeeze", most), np.array(True), *carried, body=inner)

    def _constant(self, value: Array | list[int]) -> str:
        """A network that is recorded twice is stored once."""
        array = np.array(value, np.int64) if isinstance(value, list) else value
        narrow = self._compact and array.dtype == np.float32 and array.ndim > 1 and array.size > _SMALL_MATRIX
        key = (array.dtype, array.shape, hashlib.sha256(array.tobytes()).digest())
        if key not in self._stored:
            self._stored[key] = self.exact(array.astype(np.float16) if narrow else array)
        return self.op("Cast", self._stored[key], to=element_type(np.float32)) if narrow else self._stored[key]


class Widened(Recorded):
    """Block int8 is widened on loading too: WebAssembly has no kernel for it, and would unpack it on every call."""

    def affine(self, weight: Floats, bias: Floats | None = None, blocks: Blocks | None = None) -> Self:
        if not self.int8:
            return super().affine(weight, bias, blocks)
        graph, (outputs, inputs) = self.graph, weight.shape
        codes, scales = (graph.op("Cast", x, to=element_type(np.float32)) for x in blocks or quantise(weight))
        rows = graph.op("Reshape", graph.op("Mul", codes, graph.op("Unsqueeze", scales, [2])), [outputs, -1])
        return replace(self.op("Gemm", graph.op("Slice", rows, [0], [inputs], [1]), bias, transB=1), width=outputs)


def call(network: Network, int8: bool = False, /, **inputs: Value) -> Recorded:
    values = {name: replace(recorded(x), int8=int8) for name, x in inputs.items()}
    return replace(recorded(network.forward(network.weights, **values)), int8=False)
