"""What every stage is given: the recipe, its own folder, the datasets and the other processes."""

import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import numpy as np
import torch

from alento.arrays import Array
from alento.evaluation.scorers import Scorers
from alento.training.data.batching import batches, groups
from alento.training.data.dataset import Dataset, Example, Row, is_complete, shard_path, write_index, write_shard
from alento.training.monitor import Console
from alento.training.processes import Processes
from alento.training.recipes.schema import Recipe

TRAINING, HELD_OUT = "training", "held-out"

_ANNOTATION_BATCH = 16
_GENERATED_SHARD = 64  # examples: few, since they are slow to make and a restart loses the shard that was under way

Annotate: TypeAlias = Callable[[Sequence[Example]], Sequence[Mapping[str, Array]]]  # new arrays for each example
Generate: TypeAlias = Callable[[Sequence[Example], np.random.Generator], Iterable[Row]]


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

    def generate_dataset(self, name: str, count: int, generate: Generate) -> Dataset:
        """What a model makes of about `count` training examples, which it gets in batches of similar length."""
        clips, size = self.features(), min(count, _GENERATED_SHARD)

        def make(index: int) -> Iterable[Row]:
            examples, rng = next(batches(clips, size, self.seed(f"{name} texts"), index)), self.rng(name, index)
            return (row for batch in groups(examples, self.recipe.ranking.batch) for row in generate(batch, rng))

        return self.build_dataset(name, -(-count // size), make)
