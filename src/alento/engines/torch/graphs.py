"""Runs a function of tensors with fixed shapes: eagerly, or on CUDA by replaying a graph of its kernels."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cache
from typing import Protocol

import torch
from torch import Tensor

_CAPTURING = threading.Lock()  # PyTorch allows one capture at a time in a process


class Runner(Protocol):
    def cover(self, span: range) -> range:
        """The part of an axis to compute when `span` is needed. It holds `span`, and may pass the axis's end."""

    def run(self, key: Hashable, function: Callable[..., Tensor], *inputs: Tensor) -> Tensor:
        """`function(*inputs)`, which must not copy to or from the host.

        Calls with equal keys must differ only in the contents of tensors. The tensors that `function` uses besides
        its inputs must stay at their addresses until `clear`.
        """

    def clear(self) -> None: ...


def runner_for(device: torch.device) -> Runner:
    return CudaGraphs(device) if device.type == "cuda" else Eager()


def next_power_of_two(size: int) -> int:
    return 1 << (size - 1).bit_length()


class Eager:
    def cover(self, span: range) -> range:
        return span

    def run(self, key: Hashable, function: Callable[..., Tensor], *inputs: Tensor) -> Tensor:
        return function(*inputs)

    def clear(self) -> None:
        """Nothing is kept between calls."""


@dataclass(frozen=True)
class Graph:
    """Each replay reads `inputs` and overwrites `output`."""

    replay: Callable[[], object]
    inputs: list[Tensor]
    output: Tensor


class CudaGraphs:
    """One graph for each key. A decoding step is hundreds of kernels that each take less time than their launch."""

    def __init__(self, device: torch.device) -> None:
        self._device = device
        self._graphs: dict[Hashable, Graph] = {}
        self._first: torch.cuda.CUDAGraph | None = None  # the others share its memory pool

    def cover(self, span: range) -> range:
        """From 0 to a power of two, so that there are few shapes to capture."""
        return range(next_power_of_two(span.stop))

    def run(self, key: Hashable, function: Callable[..., Tensor], *inputs: Tensor) -> Tensor:
        if (graph := self._graphs.get(key)) is None:
            result, self._graphs[key] = self._capture(function, [x.clone() for x in inputs])
            return result
        for static, x in zip(graph.inputs, inputs, strict=True):
            static.copy_(x)
        graph.replay()
        return graph.output.clone()  # any graph of the pool may overwrite the original

    def clear(self) -> None:
        self._graphs, self._first = {}, None

    def _capture(self, function: Callable[..., Tensor], inputs: list[Tensor]) -> tuple[Tensor, Graph]:
        """The function's result, and its graph.

        Capturing runs no kernel. The result is that of the warm-up, which lets libraries such as cuBLAS set
        themselves up, and which PyTorch asks to have on a side stream.
        """
        with _CAPTURING, torch.cuda.device(self._device):
            main, side, graph = torch.cuda.current_stream(), _side_stream(self._device), torch.cuda.CUDAGraph()
            side.wait_stream(main)
            with torch.cuda.stream(side):
                result = function(*inputs)
            main.wait_stream(side)
            result.record_stream(main)
            pool = self._first.pool() if self._first else None
            # Other threads may be rendering audio on the same device, and the default mode would make them fail.
            with torch.cuda.graph(graph, pool, side, capture_error_mode="thread_local"):
                output = function(*inputs)
        self._first = self._first or graph
        return result, Graph(graph.replay, inputs, output)


@cache
def _side_stream(device: torch.device) -> torch.cuda.Stream:
    """Graphs reuse each other's memory only if they are captured on the same stream."""
    return torch.cuda.Stream(device)  # type: ignore[no-untyped-call]
