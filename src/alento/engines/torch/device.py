"""The `torch` engine's `Device`: a value is a batch of one sequence."""

from dataclasses import dataclass

import torch

from alento.arrays import Array, Floats
from alento.engines.engine import RunningNetwork, State
from alento.engines.torch.ops import Batch, TorchNetwork, as_batch
from alento.engines.torch.parameters import Parameters, download
from alento.engines.torch.stack import TorchStack
from alento.nn.ops import Value
from alento.nn.transformer import Cache, RunningStack


@dataclass(frozen=True)
class TorchDevice:
    parameters: Parameters

    def upload(self, array: Array) -> Value:
        return Batch.of([self.parameters.upload(array)])

    def download(self, value: Value) -> Floats:
        return download(as_batch(value).tensor[0])

    def run_network(self, network: RunningNetwork, state: State, last: bool, /, **inputs: Value) -> Value:
        assert isinstance(network, TorchNetwork)
        with torch.no_grad():
            return network.forward(state, last, **{name: as_batch(value) for name, value in inputs.items()})

    def run_stack(
        self, stack: RunningStack, x: Value, cache: Cache | None, *, modulation: Floats, keep: int, lookback: int | None
    ) -> Value:
        assert isinstance(stack, TorchStack)
        return Batch.of([stack.run_tensor(as_batch(x).tensor[0], cache, modulation, keep, lookback)])
