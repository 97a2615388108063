"""The `torch` engine: the same networks on PyTorch's tensors, on a GPU or on the CPU."""

from dataclasses import dataclass, replace
from typing import Self

import torch

from alento.engines.engine import Precision
from alento.engines.frames import FrameModel, RunningFrames, SteppedFrames
from alento.engines.store import Store
from alento.engines.tokens import Vocabulary
from alento.engines.torch.device import TorchDevice
from alento.engines.torch.graphs import runner_for
from alento.engines.torch.ops import TorchNetwork
from alento.engines.torch.parameters import Parameters
from alento.engines.torch.stack import TorchStack
from alento.engines.torch.tokens import TorchTokens
from alento.errors import InputError
from alento.nn.ops import Network
from alento.nn.transformer import RunningStack, Stack

_GPU_BATCH_SIZE = 32

# Of a stack's matrices, keys and values. bf16 has float32's range, so where int8 is allowed it cannot overflow.
_STACK_TYPES = {"f32": torch.float32, "f16": torch.float16, "int8": torch.bfloat16}


@dataclass(frozen=True)
class TorchEngine:
    """What it opens has `run`, on arrays, and `forward`, on tensors, through which gradients flow."""

    store: Store
    parameters: Parameters

    @property
    def label(self) -> str:
        return f"torch {self.parameters.device.type}"

    @property
    def batch_size(self) -> int:
        """On the CPU, PyTorch's last bits depend on the number of rows, so there each sequence runs by itself."""
        return 1 if self.parameters.device.type == "cpu" else _GPU_BATCH_SIZE

    @property
    def device(self) -> TorchDevice:
        return TorchDevice(self.parameters)

    def using(self, store: Store) -> Self:
        """With parameters of its own, so that those of a network that runs once leave the device again."""
        return replace(self, store=store, parameters=Parameters(self.parameters.device))

    def network(self, network: Network, precision: Precision = "f32") -> TorchNetwork:
        return TorchNetwork(network, self.parameters)

    def stack(self, stack: Stack, precision: Precision = "f32") -> TorchStack:
        return TorchStack(stack, self.parameters, _STACK_TYPES[precision])

    def tokens(self, stack: RunningStack, vocabulary: Vocabulary) -> TorchTokens:
        assert isinstance(stack, TorchStack)
        return TorchTokens(stack, vocabulary, runner_for(stack.device))

    def frames(self, model: FrameModel, precision: Precision) -> RunningFrames:
        heads = [self.network(head).run for head in model.head_networks]
        return SteppedFrames(model, self.stack(model.backbone, precision), self.stack(model.depth, precision), heads)


def open_engine(store: Store, device: str, threads: int | None) -> TorchEngine:
    if threads:  # PyTorch has one count for the whole process, so it is left alone unless one is asked for
        torch.set_num_threads(threads)
    return TorchEngine(store, Parameters(find_device(device)))


def find_device(name: str) -> torch.device:
    kind, _, index = name.partition(":")
    count = {"cpu": 1, "cuda": torch.cuda.device_count(), "mps": torch.mps.device_count()}[kind]
    if int(index or 0) >= count:
        raise InputError(
            f"there is no device {name!r}: PyTorch {torch.__version__} finds {count or 'no'} {kind} devices here; "
            "check the driver and that this build of PyTorch is for your GPU, or leave out --device"
        )
    return torch.device(name)
