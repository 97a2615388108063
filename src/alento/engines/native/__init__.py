"""The `native` engine: compiled kernels for the transformer stacks. All else stays with the `onnx` engine."""

from dataclasses import dataclass, replace
from typing import Self

from alento.engines.engine import Engine, Precision, RunningNetwork
from alento.engines.frames import FrameModel, RunningFrames
from alento.engines.native.library import Machine
from alento.engines.native.running import NativeFrames, NativeStack
from alento.engines.store import Store
from alento.nn.ops import Network
from alento.nn.transformer import RunningStack, Stack

_WIDEST_VECTOR = 16  # floats


@dataclass(frozen=True)
class NativeEngine:
    machine: Machine
    rest: Engine
    batch_size: int = 8

    @property
    def label(self) -> str:
        return f"native {self.machine.kernel.name}"

    @property
    def store(self) -> Store:
        return self.rest.store

    def using(self, store: Store) -> Self:
        return replace(self, rest=self.rest.using(store))

    def network(self, network: Network, precision: Precision = "f32") -> RunningNetwork:
        return self.rest.network(network, precision)

    def stack(self, stack: Stack, precision: Precision = "f32") -> RunningStack:
        if _suits(stack, precision):
            return NativeStack(self.machine, self.store, stack, precision)
        return self.rest.stack(stack, precision)

    def frames(self, model: FrameModel, precision: Precision) -> RunningFrames:
        if _suits(model.backbone, precision) and _suits(model.depth, precision):
            return NativeFrames(self.machine, self.store, model, precision)
        return self.rest.frames(model, precision)


def _suits(stack: Stack, precision: Precision) -> bool:
    """The kernels keep keys and values in 16 bits, and a head must fill whole vectors."""
    return precision != "f32" and stack.head_dim % _WIDEST_VECTOR == 0
