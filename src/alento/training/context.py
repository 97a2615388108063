"""What every stage is given: the recipe, its own folder, the datasets and the other processes."""

import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch

from alento.evaluation.scorers import Scorers
from alento.training.batching import groups
from alento.training.dataset import Annotate, Dataset, Row, is_complete, shard_path, write_index, write_shard
from alento.training.monitor import Console
from alento.training.processes import Processes
from alento.training.recipe import Recipe

TRAINING, HELD_OUT = "training", "held-out"

_ANNOTATION_BATCH = 16


@dataclass(frozen=True)
class Context:
    recipe: Recipe
    root: Path  # the run's folder
    stage: str
    processes: Processes
    console: Console
    scorers: Scorers
    losses: dict[str, dict[str, float]] = field(default_factory=dict)  # each loss "before" and "after" training

    @property
    def folder(self) -> Path:
        return self.root / self.stage

    @property
    def device(self) -> torch.device:
        return self.processes.device

    def seed(self, purpose: str) -> list[int]:
        return [self.recipe.seed, zlib.crc32(f"{self.stage}/{purpose}".encode())]

    def rng(self, purpose: str, *numbers: int) -> np.random.Generator:
        """Draws that depend on nothing that ran before, so that they are the same after a restart."""
        return np.random.default_rng([*self.seed(purpose), *numbers])

    def clips(self, split: str = TRAINING) -> Dataset:
        """Each example has "samples"."""
        return Dataset.open(self.root / "data" / split)

    def features(self, split: str = TRAINING) -> Dataset:
        """Each example also has its speech "tokens" and its speaker's "traits"."""
        return Dataset.open(self.root / "data" / split, self.root / "features" / split)

    def build_dataset(self, name: str, shard_count: int, make: Callable[[int], Iterable[Row]]) -> Dataset:
        """The processes share out the shards that are not on disk yet. `make` takes a shard's number."""
        folder, processes = self.folder / name, self.processes
        if not is_complete(folder):
            folder.mkdir(parents=True, exist_ok=True)
            own = range(processes.rank, shard_count, processes.count)
            missing = [index for index in own if not shard_path(folder, index).exists()]
            for index in self.console.track(f"{self.stage}, {name} shards", missing, len(own) - len(missing)):
                write_shard(shard_path(folder, index), list(make(index)))
        processes.barrier()
        if processes.is_first and not is_complete(folder):
            write_index(folder, shard_count)
        processes.barrier()
        return Dataset.open(folder)

    def annotate_clips(self, split: str, annotate: Annotate) -> Dataset:
        """Add arrays to every clip. They are kept in this stage's folder."""
        shards = self.clips(split).shards

        def make(index: int) -> Iterable[Row]:
            for examples in groups(shards[index].read(), _ANNOTATION_BATCH):
                with torch.no_grad():
                    arrays = annotate(examples)
                yield from zip((example.label for example in examples), arrays, strict=True)

        self.build_dataset(split, len(shards), make)
        return Dataset.open(self.root / "data" / split, self.folder / split)
