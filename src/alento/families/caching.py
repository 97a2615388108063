"""Two ways of not doing work twice."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Recent(Generic[Item]):
    """Keeps the few results that were used last. Threads that want the same one compute it once."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._slots: OrderedDict[Hashable, tuple[threading.Lock, list[Item]]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, compute: Callable[[], Item]) -> Item:
        with self._lock:
            computing, result = self._slots.setdefault(key, (threading.Lock(), []))
            self._slots.move_to_end(key)
            if len(self._slots) > self._capacity:
                self._slots.popitem(last=False)
        with computing:
            if not result:
                result.append(compute())
            return result[0]


class Replay(Generic[Item]):
    """Draws from an iterator only as far as it is read, and can be read again from the start."""

    def __init__(self, source: Iterator[Item]) -> None:
        self._source = source
        self._drawn: list[Item] = []

    def __iter__(self) -> Iterator[Item]:
        yield from self._drawn
        for item in self._source:
            self._drawn.append(item)
            yield item
