"""The order of the examples. It follows from the seed alone, so a run that resumes needs only its step number."""

import itertools
from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np

from alento.training.data.dataset import Dataset, Example, Shard

T = TypeVar("T")

_WINDOW_SHARDS = 16  # that are open, and shuffled together, at a time
_POOL_BATCHES = 8  # that are sorted by length together, so that a batch has little padding


def batches(dataset: Dataset, size: int, seed: Sequence[int], start: int = 0) -> Iterator[list[Example]]:
    """Yield batch number `start` and all that follow, epoch after epoch. Each has exactly `size` examples."""
    for epoch in itertools.count():
        shuffled = np.random.default_rng([*seed, epoch]).permutation(len(dataset.shards))
        for number, window in enumerate(groups([dataset.shards[index] for index in shuffled], _WINDOW_SHARDS)):
            count = -(-sum(shard.count for shard in window) // size)
            if start < count:
                yield from _window_batches(window, size, count, [*seed, epoch, number + 1])[start:]
            start = max(0, start - count)


def groups(items: Sequence[T], size: int) -> list[Sequence[T]]:
    """The last may be shorter."""
    return [items[start : start + size] for start in range(0, len(items), size)]


def _window_batches(shards: Sequence[Shard], size: int, count: int, seed: Sequence[int]) -> list[list[Example]]:
    examples, rng = [example for shard in shards for example in shard.read()], np.random.default_rng(seed)
    order = [examples[index] for index in np.resize(rng.permutation(len(examples)), count * size)]
    pools = (sorted(pool, key=lambda example: example.label.length) for pool in groups(order, _POOL_BATCHES * size))
    made = [list(batch) for pool in pools for batch in groups(pool, size)]
    return [made[index] for index in rng.permutation(count)]
