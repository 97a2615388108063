"""Writes a network down as the instructions of `cpp/graph.h`, for one sequence of [time, channels]."""

from collections import Counter
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal, NoReturn, Self

import numpy as np

from alento.arrays import Floats
from alento.engines.native.packing import Packer
from alento.engines.native.structures import BINARY, UNARY
from alento.nn.ops import Axis, Binary, Network, Unary, Value

_VIEWS = ("steps", "channels")  # whose results lie in their input's memory
_EXTERNAL = ("input", "constant")


class _Unsupported(Exception):
    """The library has only what speaking needs. The encoders' networks use more."""


@dataclass
class Instruction:
    op: str
    width: int
    inputs: list[int] = field(default_factory=list)
    kind: int = 0
    a: int = 0
    b: int = 0
    eps: float = 0.0
    slot: int = -1
    matrix: dict[str, Any] | None = None
    vectors: list[int | None] = field(default_factory=list)  # offsets in the packed file


@dataclass
class _Program:
    packer: Packer
    instructions: list[Instruction] = field(default_factory=list)
    state_size: int = 0  # floats


def record_network(network: Network, packer: Packer) -> dict[str, Any] | None:
    """None if the network uses an operation that the library lacks."""
    program = _Program(packer)
    inputs = {
        name: _Recorded(program, -1, 0).emit("input", [], width=width or 0, a=number)
        for number, (name, width) in enumerate(network.inputs.items())
    }
    try:
        output = network.forward(network.weights, **inputs)
    except _Unsupported:
        return None
    assert isinstance(output, _Recorded)
    instructions = _with_fused_activations(program.instructions[: output.index + 1])
    slots = _assign_slots(instructions)
    return {"instructions": list(map(asdict, instructions)), "slots": slots, "state_size": program.state_size}


@dataclass(frozen=True)
class _Recorded(Value):
    program: _Program
    index: int  # of the instruction that gives it
    width: int
    has_gaps: bool = False  # between its rows in memory

    def emit(self, op: str, inputs: list[Self] | None = None, width: int | None = None, **fields: Any) -> Self:
        """By default the instruction takes this value alone, and keeps its width."""
        width, indices = (
            self.width if width is None else width,
            [x.index for x in ([self] if inputs is None else inputs)],
        )
        self.program.instructions.append(Instruction(op, width, indices, **fields))
        has_gaps = op == "channels" or (op == "steps" and self.has_gaps)
        return replace(self, index=len(self.program.instructions) - 1, width=width, has_gaps=has_gaps)

    def combine(self, kind: Binary, other: Self | Floats | float) -> Self:
        if not isinstance(other, _Recorded):
            other = self.emit("constant", [], np.size(other), vectors=[self._vector(other)])
        return self.emit("binary", [self, other], max(self.width, other.width), kind=BINARY.index(kind))

    def apply(self, kind: Unary) -> Self:
        return self.emit("unary", kind=UNARY.index(kind)) if kind in UNARY else self._lacking()

    def slice(self, axis: Axis, start: int, stop: int | None) -> Self:
        if axis == "channels":
            kept = range(self.width)[start:stop]
            return self.emit("channels", width=len(kept), a=kept.start)
        return self.emit("steps", a=start, b=-(stop or 0)) if start >= 0 >= (stop or 0) else self._lacking()

    def gather(self, indices: Self) -> Self:
        source = self.program.instructions[indices.index]
        return self.emit("gather", a=source.a) if source.op == "input" else self._lacking()

    def concat(self, *others: Self, axis: Axis = "channels") -> Self:
        parts = [self, *others]
        return self.emit("concat", parts, sum(x.width for x in parts)) if axis == "channels" else self._lacking()

    def with_streaming_context(self, before: int, after: int) -> Self:
        if before + after == 0:
            return self
        joined = self.emit("context", a=before, b=after, kind=self.program.state_size)
        self.program.state_size += (before + after) * self.width
        return joined

    def affine(self, weight: Floats, bias: Floats | None = None) -> Self:
        return self.convolve(weight[..., None], bias, 1, 1, 1)

    def convolve(self, weight: Floats, bias: Floats | None, stride: int, dilation: int, groups: int) -> Self:
        outputs, inputs, taps = weight.shape
        if stride > 1 or dilation > 1 or inputs * groups != self.width:
            return self._lacking()
        if groups == 1:
            matrix = self.program.packer.matrix(weight.transpose(0, 2, 1).reshape(outputs, -1), bias)
            x = self.concat() if self.has_gaps and taps > 1 else self
            return x.emit("product", width=outputs, a=taps, matrix=matrix)
        bias = np.zeros(outputs, np.float32) if bias is None else bias
        if groups == outputs == self.width:
            return self.emit("depthwise", a=taps, vectors=[self._vector(weight[:, 0].T), self._vector(bias)])
        first, *rest = (
            self[..., group * inputs : (group + 1) * inputs].convolve(*own, 1, 1, 1)
            for group, own in enumerate(zip(np.split(weight, groups), np.split(bias, groups), strict=True))
        )
        return first.concat(*rest)

    def normalise(self, kind: Literal["layer", "rms"], gain: Floats, bias: Floats | None, eps: float) -> Self:
        offset = self._vector(np.zeros_like(gain) if bias is None else bias) if kind == "layer" else None
        return self.emit("normalise", eps=eps, vectors=[self._vector(gain), offset])

    def _lacking(self, *_: object, **__: object) -> NoReturn:
        raise _Unsupported

    constant = embed = pad = attend = reduce = power_spectrogram = _lacking

    def _vector(self, array: Floats | float) -> int:
        return self.program.packer.array(np.asarray(array, np.float32))


def _with_fused_activations(instructions: list[Instruction]) -> list[Instruction]:
    """A product takes over the activation that is its only reader, which becomes a view of it."""
    readers = Counter(index for instruction in instructions for index in instruction.inputs)
    for instruction in instructions:
        if instruction.op == "unary" and readers[source := instruction.inputs[0]] == 1:
            product = instructions[source]
            if product.op == "product":
                product.kind, instruction.op = instruction.kind, "steps"
    return instructions


def _assign_slots(instructions: list[Instruction]) -> int:
    """Give each result a buffer that no live result is using. Returns how many buffers that takes."""
    owners: list[int] = []  # of each result's memory
    last_read: dict[int, int] = {}
    for index, instruction in enumerate(instructions):
        owners.append(owners[instruction.inputs[0]] if instruction.op in _VIEWS else index)
        last_read |= {owners[source]: index for source in (*instruction.inputs, index)}
    busy_until: list[int] = []  # for each buffer
    for index, instruction in enumerate(instructions):
        if instruction.op not in (*_VIEWS, *_EXTERNAL):
            instruction.slot = next((slot for slot, end in enumerate(busy_until) if end < index), len(busy_until))
            busy_until[instruction.slot : instruction.slot + 1] = [last_read[index]]
    return len(busy_until)
