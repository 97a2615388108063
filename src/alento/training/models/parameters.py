"""One file of a checkpoint as tensors that can be trained."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from alento.arrays import Array, Floats
from alento.checkpoints.storage import F32
from alento.checkpoints.weights import StoredTensor, Weights
from alento.engines.torch.ops import Batch, TorchNetwork
from alento.engines.torch.parameters import Parameters, download
from alento.engines.torch.stack import TorchStack
from alento.nn.ops import Network
from alento.nn.transformer import Stack

_FIXED = ("window", ".fb")  # the ends of the names of windows and filterbanks


class ParameterSet:
    """Networks and stacks are described over `weights`, and run on this set's tensors."""

    def __init__(self, weights: Weights, device: torch.device) -> None:
        self.weights, self.device = weights, device
        self._parameters = Parameters(device)
        self.tensors = self._parameters.named(weights)
        self.view = self._parameters.view(weights)  # for functions that read weights themselves
        for name, tensor in self.tensors.items():
            tensor.requires_grad_(not name.endswith(_FIXED))

    @property
    def trainable(self) -> dict[str, Tensor]:
        return {name: tensor for name, tensor in self.tensors.items() if tensor.requires_grad}

    def run(self, network: Network, **inputs: Batch) -> Batch:
        return TorchNetwork(network, self._parameters).forward(**inputs)

    def stack(self, stack: Stack) -> TorchStack:
        return TorchStack(stack, self._parameters, torch.float32)

    def batch(self, arrays: list[Array]) -> Batch:
        return Batch.of([self._parameters.upload(array) for array in arrays])

    def snapshot(self) -> Weights:
        """A copy of the tensors as they are now."""
        return weights_of({name: download(tensor).copy() for name, tensor in self.tensors.items()})


def weights_of(arrays: Mapping[str, Floats]) -> Weights:
    return Weights({name: StoredTensor(x.shape, np.asarray(x, np.float32), F32) for name, x in arrays.items()})


def arrays_of(weights: Weights) -> dict[str, Floats]:
    return {name: (weights / name).read() for name in weights.tensors}
