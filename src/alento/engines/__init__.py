"""The vocabulary that networks are written in, and the engines that run them."""

from dataclasses import dataclass

from alento.engines.cores import usable_cores
from alento.engines.engine import Engine, Precision
from alento.engines.native import NativeEngine
from alento.engines.native.library import Machine, kernels
from alento.engines.onnx import OnnxEngine
from alento.engines.store import Store
from alento.errors import InputError

ENGINES = ("native", "onnx")
PRECISIONS: tuple[Precision, ...] = ("int8", "f32")
MAX_THREADS = 256


@dataclass(frozen=True)
class Runtime:
    """How the user asked for a model to be run. None leaves the choice to Alento."""

    precision: Precision = "int8"
    threads: int | None = None
    engine: str | None = None
    device: str | None = None

    def __post_init__(self) -> None:
        if self.precision not in PRECISIONS:
            raise InputError(f"unknown precision {self.precision!r}; choose {' or '.join(PRECISIONS)}")
        if self.engine not in (None, *ENGINES):
            raise InputError(f"unknown engine {self.engine!r}; choose {' or '.join(ENGINES)}")
        if self.device not in (None, "cpu"):
            raise InputError(f"no engine here runs on the device {self.device!r}; choose cpu")
        if self.threads is not None and self.threads not in range(1, MAX_THREADS + 1):
            raise InputError(f"threads must be a whole number from 1 to {MAX_THREADS}, not {self.threads!r}")

    @property
    def thread_count(self) -> int:
        return int(self.threads or usable_cores())

    def open_engine(self, weights_identity: str) -> Engine:
        onnx = OnnxEngine(Store.for_weights(weights_identity), self.thread_count)
        if self.engine == "onnx" or self.precision == "f32":  # the native kernels work in 8 and 16 bits
            return onnx
        if found := kernels():
            return NativeEngine(Machine(found[0], self.thread_count), onnx)
        if self.engine == "native":
            raise InputError(
                "the native engine is missing: it needs a C++20 compiler when Alento is installed, and a CPU with "
                "AVX2 or ARM's dot product; leave out --engine"
            )
        return onnx


def available_engines() -> tuple[str, ...]:
    return ENGINES if kernels() else ("onnx",)
