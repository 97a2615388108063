"""The processes that train together. `torchrun` or Accelerate starts them, and they share the run's folder."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

import torch
from torch import Tensor, distributed

from alento.engines.torch import find_device
from alento.errors import InputError

_PATIENCE = timedelta(days=1)  # the others wait while the first process lists a corpus or scores a stage


@dataclass(frozen=True)
class Processes:
    device: torch.device
    rank: int = 0
    count: int = 1

    @property
    def is_first(self) -> bool:
        return self.rank == 0

    def barrier(self) -> None:
        if self.count > 1:
            distributed.barrier()

    @contextmanager
    def using_idle_cores(self) -> Iterator[None]:
        """For work that one process does while the others on its machine wait."""
        threads = torch.get_num_threads()
        torch.set_num_threads(threads * int(os.environ.get("LOCAL_WORLD_SIZE", 1)))
        try:
            yield
        finally:
            torch.set_num_threads(threads)

    def average_gradients(self, tensors: Sequence[Tensor]) -> None:
        """In one exchange. A tensor that this process's batch did not use counts as having a gradient of zero."""
        if self.count == 1:
            return
        flat = torch.cat([(torch.zeros_like(x) if x.grad is None else x.grad).ravel() for x in tensors])
        distributed.all_reduce(flat)
        for tensor, part in zip(tensors, torch.split(flat / self.count, [x.numel() for x in tensors]), strict=True):
            tensor.grad = part.view_as(tensor)


@contextmanager
def join_processes(device_name: str | None) -> Iterator[Processes]:
    """With no name, each process takes a GPU of its own if the machine has any."""
    if device_name and not re.fullmatch(r"cpu|cuda(:\d\d?)?", device_name):
        raise InputError(f"training cannot run on {device_name!r}; choose cpu, cuda or cuda:N")
    name = device_name or ("cuda" if torch.cuda.is_available() else "cpu")
    device = find_device(f"cuda:{os.environ.get('LOCAL_RANK', 0)}" if name == "cuda" else name)
    if device.type == "cuda":
        torch.cuda.set_device(device)
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield Processes(device)
        return
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=_PATIENCE)
    try:
        yield Processes(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
