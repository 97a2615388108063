"""A checkpoint's weights as tensors on a device."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import cast

import torch
from torch import Tensor

from alento.arrays import Array, Floats
from alento.checkpoints.storage import F32
from alento.checkpoints.weights import StoredTensor, Weights

_AS_IT_IS = replace(F32, widen=lambda tensor: tensor)


class Parameters:
    """Each weight is copied to the device when it is first read. The copies are leaves that an optimiser can take."""

    def __init__(self, device: torch.device) -> None:
        self.device = device
        self._held: dict[tuple[int, torch.dtype], tuple[StoredTensor, Tensor]] = {}

    def __iter__(self) -> Iterator[Tensor]:
        return (tensor for _, tensor in self._held.values())

    def named(self, w: Weights) -> dict[str, Tensor]:
        """Every tensor of a checkpoint's file, under the checkpoint's own names."""
        return {name: self.tensor(Weights(w.tensors, name)) for name in w.tensors}

    def tensor(self, w: Weights, dtype: torch.dtype = torch.float32) -> Tensor:
        stored = w.tensors[w.path]  # kept beside the copy, so that its id stays its own
        if (key := (id(stored), dtype)) not in self._held:
            self._held[key] = stored, self.upload(w.read()).to(dtype).requires_grad_()
        return self._held[key][1]

    def view(self, w: Weights) -> Weights:
        """The same weights, which read as float32 tensors."""
        return replace(w, tensors=_OnDevice(self, w.tensors))

    def upload(self, array: Array) -> Tensor:
        return torch.tensor(array, device=self.device)


def download(tensor: Tensor) -> Floats:
    return tensor.numpy(force=True)


@dataclass(frozen=True)
class _OnDevice(Mapping[str, StoredTensor]):
    parameters: Parameters
    source: Mapping[str, StoredTensor]

    def __getitem__(self, path: str) -> StoredTensor:
        tensor = self.parameters.tensor(Weights(self.source, path))
        return StoredTensor(self.source[path].shape, cast(Array, tensor), _AS_IT_IS)

    def __iter__(self) -> Iterator[str]:
        return iter(self.source)

    def __len__(self) -> int:
        return len(self.source)
