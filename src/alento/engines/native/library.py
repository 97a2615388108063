"""Finds the compiled library, and owns what it allocates."""

import ctypes
import weakref
from collections.abc import Callable
from ctypes import POINTER, c_float, c_int, c_size_t, c_void_p
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from itertools import count, takewhile
from typing import Any

from alento.engines.native import structures

_OUT_OF_MEMORY = 1
_SIGNATURES: dict[str, tuple[Any, list[Any]]] = {
    "kernel": (POINTER(structures.Kernel), [c_size_t]),
    "arrange": (None, [c_void_p, c_void_p, c_int, c_int, c_int, c_void_p]),
    "new_machine": (c_void_p, [c_void_p, c_int]),
    "free_machine": (None, [c_void_p]),
    "new_cache": (c_void_p, [c_void_p]),
    "free_cache": (None, [c_void_p]),
    "run_stack": (c_int, [c_void_p] * 6 + [c_int] * 3),
    "run_frame": (c_int, [c_void_p] * 4),
    "read": (c_float, [c_void_p, c_void_p, c_size_t]),
}


@dataclass(frozen=True)
class Kernel:
    library: ctypes.CDLL
    address: int
    name: str
    panel: int


@cache
def kernels(path: str | None = None) -> tuple[Kernel, ...]:
    """Those that this CPU can run, fastest first. There are none if the install had no compiler."""
    spec = find_spec("alento.engines.native._compiled")
    if not (path := path or (spec.origin if spec else None)):
        return ()
    library = ctypes.CDLL(path)
    for name, (result, arguments) in _SIGNATURES.items():
        function = getattr(library, f"alento_{name}")
        function.restype, function.argtypes = result, arguments
    found = [pointer.contents for pointer in takewhile(bool, map(library.alento_kernel, count()))]
    return tuple(Kernel(library, ctypes.addressof(kernel), kernel.name.decode(), kernel.panel) for kernel in found)


class Owned:
    """Something that the library allocated, freed along with this object."""

    def __init__(self, address: int | None, free: Callable[[int], object]) -> None:
        if not address:
            raise MemoryError
        self.address = address
        weakref.finalize(self, free, address).atexit = False  # a thread may still be using it then


class Machine(Owned):
    """A kernel, and the threads that run it."""

    def __init__(self, kernel: Kernel, threads: int) -> None:
        self.kernel, self.library = kernel, kernel.library
        super().__init__(self.library.alento_new_machine(kernel.address, threads), self.library.alento_free_machine)


class Cache(Owned):
    def __init__(self, library: ctypes.CDLL, original: int | None = None) -> None:
        self._library = library
        super().__init__(library.alento_new_cache(original), library.alento_free_cache)

    def fork(self) -> "Cache":
        return Cache(self._library, self.address)


def check(status: int) -> None:
    if status == _OUT_OF_MEMORY:
        raise MemoryError
