"""The `Device` of the CPU engines. Its values are numpy's arrays, so nothing is copied."""

from alento.arrays import Array, Floats
from alento.engines.engine import RunningNetwork, State
from alento.nn.arrays import ArrayValue, array_of
from alento.nn.ops import Value
from alento.nn.transformer import Cache, RunningStack


class Host:
    def upload(self, array: Array) -> Value:
        return ArrayValue(array)

    def download(self, value: Value) -> Floats:
        return array_of(value)

    def run_network(self, network: RunningNetwork, state: State, last: bool, /, **inputs: Value) -> Value:
        return ArrayValue(network.run(state, last, **{name: array_of(value) for name, value in inputs.items()}))

    def run_stack(
        self, stack: RunningStack, x: Value, cache: Cache | None, *, modulation: Floats, keep: int, lookback: int | None
    ) -> Value:
        return ArrayValue(stack.run(array_of(x), cache, modulation=modulation, keep=keep, lookback=lookback))
