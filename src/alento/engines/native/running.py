"""Stacks and frame models, described to the library and run by it."""

import ctypes
from collections.abc import Sequence

import numpy as np

from alento.arrays import Array, Floats
from alento.engines.engine import Precision
from alento.engines.frames import Frame, FrameInput, FrameModel
from alento.engines.native import library, structures
from alento.engines.native.packing import Linear, Packed
from alento.engines.store import Store
from alento.nn.sampling import Sampler
from alento.nn.transformer import Cache, RunningStack, Stack

_PRODUCTS = ("qkv", "out", "up", "down")


def _floats(array: Array, *shape: int) -> Floats:
    """The library trusts its pointers, so every array is checked on its way there."""
    if array.shape != shape:
        raise ValueError(f"expected an array of {shape}, not {array.shape}")
    return np.ascontiguousarray(array, np.float32)


class _Keeper:
    """Keeps alive the arrays that a description points at."""

    def __init__(self) -> None:
        self._arrays: list[Floats] = []

    def address(self, array: Floats) -> int:
        self._arrays.append(np.ascontiguousarray(array, np.float32))
        return self._arrays[-1].ctypes.data


class NativeStack(RunningStack):
    def __init__(self, machine: library.Machine, store: Store, stack: Stack, precision: Precision) -> None:
        self._machine, self._keeper = machine, _Keeper()
        self.input_width, self._output_width = stack.input_width, stack.output_width
        self.modulation = stack.modulation()
        self.packed = Packed(store, stack.name, machine.kernel, precision, _linear_maps(stack))
        matrices, address = self.packed.matrices, self._keeper.address
        blocks = [
            structures.Block(
                *(matrices[f"{index}.{product}"] for product in _PRODUCTS),
                *(address(norm.weight) for norm in block.qk_norm or ()),
            )
            for index, block in enumerate(stack.blocks)
        ]
        self.description = structures.Stack(
            blocks=(structures.Block * len(blocks))(*blocks),
            frequencies=address(stack.rope.frequencies(stack.head_dim)) if stack.rope else None,
            **{end: matrices[end] for end in ("entry", "head") if end in matrices},
            depth=len(blocks),
            width=stack.width,
            heads=stack.heads,
            kv_heads=stack.kv_heads,
            head_dim=stack.head_dim,
            window=stack.window or 0,
            activation=structures.ACTIVATIONS[stack.activation],
            eps=stack.eps,
            causal=stack.causal,
            layer_norm=stack.norm == "layer",
            adjacent_pairs=stack.rope is not None and stack.rope.pairs == "adjacent",
            ends_in_norm=stack.ends_in_norm,
        )

    def new_cache(self) -> Cache:
        return library.Cache(self._machine.library)

    def run(
        self,
        x: Floats,
        cache: Cache | None = None,
        *,
        modulation: Floats | None = None,
        keep: int | None = None,
        lookback: int | None = None,
    ) -> Floats:
        assert isinstance(cache, library.Cache | None)
        x = _floats(x, len(x), self.input_width)
        modulation = self.modulation if modulation is None else _floats(modulation, *self.modulation.shape)
        y = np.empty((len(x) if keep is None else min(keep, len(x)), self._output_width), np.float32)
        status = self._machine.library.alento_run_stack(
            self._machine.address,
            ctypes.addressof(self.description),
            cache.address if cache else None,
            *(array.ctypes.data for array in (x, y, modulation)),
            len(x),
            len(y),
            -1 if lookback is None else lookback,
        )
        library.check(status)
        return y


def _linear_maps(stack: Stack) -> dict[str, Linear]:
    """In the order of their use, so that a step reads the file from front to back."""
    maps = {"entry": Linear([stack.entry])} if stack.entry else {}
    for index, block in enumerate(stack.blocks):
        up = Linear(block.up, gated=stack.activation == "swiglu")
        products = (Linear(block.qkv), Linear([block.out]), up, Linear([block.down]))
        maps |= {f"{index}.{name}": product for name, product in zip(_PRODUCTS, products, strict=True)}
    return maps | ({"head": Linear([stack.head])} if stack.head else {})


class NativeFrames:
    def __init__(self, machine: library.Machine, store: Store, model: FrameModel, precision: Precision) -> None:
        self._machine, self._keeper = machine, _Keeper()
        self._stacks = [NativeStack(machine, store, stack, precision) for stack in (model.backbone, model.depth)]
        maps = {str(index): Linear([head]) for index, head in enumerate(model.heads)}
        self._heads = Packed(store, model.name, machine.kernel, precision, maps)
        self._codebooks, self._codes, _ = model.embeddings.shape
        self._description = structures.FrameModel(
            *(ctypes.pointer(stack.description) for stack in self._stacks),
            *(stack.modulation.ctypes.data for stack in self._stacks),
            (structures.Matrix * len(maps))(*self._heads.matrices.values()),
            *map(self._keeper.address, (model.slots, model.opening, model.embeddings)),
            self._codebooks,
        )

    def new_cache(self) -> Cache:
        return self._stacks[0].new_cache()

    def decode(self, rows: Sequence[FrameInput]) -> list[Frame | None]:
        return [self._frame(**vars(row)) for row in rows]

    def _frame(self, x: Floats, cache: Cache, sampler: Sampler, penalties: Floats, draws: Floats) -> Frame | None:
        assert isinstance(cache, library.Cache) and len(x) > 0
        result = np.empty(self._codebooks + 1, np.int64)
        arrays = (
            _floats(x, len(x), self._stacks[0].input_width),
            _floats(penalties, self._codebooks, self._codes),
            np.ascontiguousarray(draws, np.float64).reshape(self._codebooks),
            result,
        )
        choice = structures.Sampler(sampler.temperature, sampler.top_p, sampler.top_k)
        call = structures.FrameCall(*(array.ctypes.data for array in arrays), choice, len(x))
        machine, model = self._machine, ctypes.byref(self._description)
        library.check(
            status := machine.library.alento_run_frame(machine.address, model, cache.address, ctypes.byref(call))
        )
        return None if status else Frame(result[:-1], int(result[-1]))
