"""What a family may ask of an engine."""

import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, Self, TypeAlias

import numpy as np

from alento.arrays import Array, Floats
from alento.engines.frames import FrameModel, RunningFrames
from alento.engines.store import Store
from alento.engines.tokens import RunningTokens, Vocabulary
from alento.errors import AlentoWarning
from alento.nn.ops import Network, Value
from alento.nn.transformer import Cache, RunningStack, Stack

# The lowest precision that a stage allows; an engine may use more.
# "f16": weights, keys and values in 16 bits, as floats or as scaled integers.
# "int8": the same, with block int8 in the linear maps.
Precision: TypeAlias = Literal["f32", "f16", "int8"]

MIN_SNR_DB = 30.0


@dataclass
class State:
    """What a network's layers carry from one chunk of a signal to the next."""

    arrays: dict[str, Any] = field(default_factory=dict)  # the engine's own arrays: replaced, never written to

    def fork(self) -> "State":
        return State(dict(self.arrays))


class RunningNetwork(Protocol):
    def run(self, state: State | None = None, last: bool = True, /, **inputs: Array) -> Floats:
        """Run one whole sequence; or, with a `state` that this advances, one chunk of it."""


class Device(Protocol):
    """Passes values, each one sequence, between an engine's networks without copying them back to the host."""

    def upload(self, array: Array) -> Value: ...

    def download(self, value: Value) -> Floats: ...

    def run_network(self, network: RunningNetwork, state: State, last: bool, /, **inputs: Value) -> Value:
        """`RunningNetwork.run`, on values."""

    def run_stack(
        self, stack: RunningStack, x: Value, cache: Cache | None, *, modulation: Floats, keep: int, lookback: int | None
    ) -> Value:
        """`RunningStack.run`, on values."""


class Engine(Protocol):
    @property
    def label(self) -> str:
        """The engine's name, and its kernel's if it has several."""

    @property
    def store(self) -> Store: ...

    @property
    def device(self) -> Device: ...

    @property
    def batch_size(self) -> int:
        """The most sequences that are worth decoding together."""

    def using(self, store: Store) -> Self: ...

    def network(self, network: Network, precision: Precision = "f32") -> RunningNetwork: ...

    def stack(self, stack: Stack, precision: Precision = "f32") -> RunningStack: ...

    def tokens(self, stack: RunningStack, vocabulary: Vocabulary) -> RunningTokens[Any]:
        """A language model, from one of this engine's causal stacks whose head scores the vocabulary."""

    def frames(self, model: FrameModel, precision: Precision) -> RunningFrames: ...


@contextmanager
def scratch(engine: Engine) -> Iterator[Engine]:
    """The same engine, for networks that run once and are not worth keeping."""
    with engine.store.scratch() as store:
        yield engine.using(store)


def checked_precision(
    engine: Engine, stage: str, wanted: Precision, probe: Callable[[Engine, Precision], Floats]
) -> Precision:
    """`wanted`, unless it spoils the stage with these very weights. `probe` runs it on a fixed input."""
    if wanted == "f32":
        return wanted

    def compare() -> Floats:
        with scratch(engine) as once:
            exact = probe(once, "f32")
        return np.array([snr_db(exact, probe(engine, wanted))], np.float32)

    name = "-".join(["check", *stage.split(), wanted, *engine.label.split()])
    (snr,) = engine.store.table(name, compare)
    if snr >= MIN_SNR_DB:
        return wanted
    notice = f"the {stage} stays in f32, which is slower: in {wanted} these weights give only {snr:.0f} dB SNR"
    warnings.warn(notice, AlentoWarning, stacklevel=2)
    return "f32"


def snr_db(exact: Floats, approximate: Floats) -> float:
    signal, noise = (float(np.square(x, dtype=np.float64).sum()) for x in (exact, approximate - exact))
    if noise == 0:
        return math.inf
    return 10 * math.log10(signal / noise) if signal > 0 and math.isfinite(noise) else -math.inf
