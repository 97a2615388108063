"""What a run shows while it works: lines for the user, and curves and audio for TensorBoard."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from torch.utils.tensorboard import SummaryWriter

from alento.audio.audio import Audio
from alento.errors import Report

T = TypeVar("T")


@dataclass(frozen=True)
class Console:
    say: Report
    warn: Report
    progress: Callable[[str, int, int, float | None], object]  # the task, units done and in all, seconds left

    def track(self, task: str, items: Sequence[T], done: int = 0) -> Iterator[T]:
        """Yield the items, and show the progress. `done` were finished earlier."""
        started = time.monotonic()
        for count, item in enumerate(items, 1):
            yield item
            left = (time.monotonic() - started) / count * (len(items) - count)
            self.progress(task, done + count, done + len(items), left)


@dataclass(frozen=True)
class Curves:
    _writer: Any | None  # None in every process but the first

    def add_scalars(self, prefix: str, values: Mapping[str, float], step: int) -> None:
        if self._writer:
            for name, value in values.items():
                self._writer.add_scalar(f"{prefix}/{name}", value, step)

    def add_audio(self, sample: Callable[[], Audio], step: int) -> None:
        if self._writer:
            audio = sample()
            self._writer.add_audio("sample", audio.samples.clip(-1, 1), step, audio.sample_rate)

    def flush(self) -> None:
        if self._writer:
            self._writer.flush()


@contextmanager
def open_curves(folder: Path | None, step: int) -> Iterator[Curves]:
    """TensorBoard hides what an interrupted run had logged after `step`."""
    if folder is None:
        yield Curves(None)
        return
    with SummaryWriter(str(folder), purge_step=step + 1) as writer:
        yield Curves(writer)
