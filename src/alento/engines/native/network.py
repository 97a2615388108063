"""A recorded network, run by the library."""

import ctypes
from collections.abc import Mapping
from typing import Any

import numpy as np

from alento.arrays import Array, Floats
from alento.engines.engine import State
from alento.engines.native import library, structures
from alento.engines.native.packing import Packed
from alento.engines.native.structures import array_of


class NativeNetwork:
    def __init__(self, machine: library.Machine, packed: Packed, inputs: Mapping[str, int | None]) -> None:
        self._machine, self._packed, self._widths = machine, packed, inputs
        instructions = [self._instruction(**fields) for fields in packed.index["instructions"]]
        self._graph = structures.Graph(
            array_of(structures.Instruction, instructions), len(instructions), packed.index["slots"]
        )
        self._state_size, self._output_width = packed.index["state_size"], instructions[-1].width

    def run(self, state: State | None = None, last: bool = True, /, **inputs: Array) -> Floats:
        state, machine, graph = state or State(), self._machine, ctypes.byref(self._graph)
        arrays = [_checked(inputs[name], width) for name, width in self._widths.items()]
        before, after = state.arrays.get("layers"), np.empty(self._state_size, np.float32)
        call = structures.GraphCall(
            array_of(structures.GraphInput, [structures.GraphInput(array.ctypes.data, len(array)) for array in arrays]),
            None if before is None else (before := library.floats(before, self._state_size)).ctypes.data,
            after.ctypes.data,
            last,
        )
        if (rows := library.check(machine.library.alento_output_rows(machine.address, graph, ctypes.byref(call)))) < 0:
            raise ValueError(f"inputs of lengths {[len(array) for array in arrays]} do not fit the network")
        y = np.empty((rows, self._output_width), np.float32)
        library.check(machine.library.alento_run_graph(machine.address, graph, ctypes.byref(call), y.ctypes.data))
        state.arrays = {"layers": after}
        return y

    def _instruction(
        self, op: str, inputs: list[int], matrix: dict[str, Any] | None, vectors: list[int | None], **numbers: float
    ) -> structures.Instruction:
        return structures.Instruction(
            self._packed.matrix(matrix) if matrix else structures.Matrix(),
            tuple(offset and self._packed.address + offset for offset in vectors),
            array_of(ctypes.c_int32, inputs),
            len(inputs),
            structures.OPS.index(op),
            **numbers,
        )


def _checked(array: Array, width: int | None) -> Array:
    return (
        library.floats(array, len(array), width) if width else np.ascontiguousarray(array, np.int64).reshape(len(array))
    )
