"""A thread-safe cache of computed values, with a budget."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

Value = TypeVar("Value")


@dataclass
class _Entry(Generic[Value]):
    computing: threading.Lock = field(default_factory=threading.Lock)
    result: list[Value] = field(default_factory=list)  # empty until it is computed
    size: int = 0


class LruCache(Generic[Value]):
    """Keeps the values that were used last, up to a total size of `budget`. The newest stays whatever its size.

    By default each value has size 1, so the budget is a count. Threads that want the same value compute it once.
    """

    def __init__(self, budget: int, size_of: Callable[[Value], int] = lambda _: 1) -> None:
        self._budget, self._size_of = budget, size_of
        self._entries: OrderedDict[Hashable, _Entry[Value]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        with self._lock:
            entry = self._entries.setdefault(key, _Entry())
            self._entries.move_to_end(key)
        with entry.computing:
            if not entry.result:
                try:
                    entry.result.append(compute())
                    entry.size = self._size_of(entry.result[0])
                finally:
                    self._evict(key, entry)
            return entry.result[0]

    def _evict(self, key: Hashable, added: _Entry[Value]) -> None:
        with self._lock:
            if not added.result and self._entries.get(key) is added:  # computing it failed
                del self._entries[key]
            total = sum(entry.size for entry in self._entries.values())
            while total > self._budget and len(self._entries) > 1:
                total -= self._entries.popitem(last=False)[1].size
