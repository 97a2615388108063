"""Holds each stage of the native engine against this machine's limits. It runs in Alento's contender."""

import ctypes
import time
from collections import defaultdict
from contextlib import ExitStack
from unittest import mock

import numpy as np

from alento.engines.native.structures import FORMATS, Counters
from benchmarks import alento_side

_READ_BYTES = 256 << 20  # more than any cache holds


def machine_limits():
    """Bytes read a second, and multiply-adds a second for each format, on all the model's threads. The best of 9."""
    machine, data = _family().engine.machine, np.ones(_READ_BYTES // 4, np.float32)
    library = machine.library

    def best_rate(work):
        def rate():
            started = time.perf_counter()
            return work() / (time.perf_counter() - started)

        return max(rate() for _ in range(9))

    def read():
        return data.itemsize * library.alento_read(machine.address, data.ctypes.data, data.size)

    return {"bytes": best_rate(read)} | {
        name: best_rate(lambda index=index: library.alento_multiply_in_registers(machine.address, index, 512))
        for index, name in enumerate(FORMATS)
    }


def profile(limits, function, *arguments):
    """Runs a function of `alento_side`. For each stage: its seconds, bytes, multiply-adds and limit in seconds.

    A call's limit is the longer of the times that its bytes and its multiply-adds take at the machine's best rates.
    """
    family, stages = _family(), defaultdict(lambda: np.zeros(4))
    rates = np.array([limits[name] for name in FORMATS])

    def counters():
        machine, found = family.engine.machine, Counters()
        machine.library.alento_counters(machine.address, ctypes.byref(found))
        return np.array([found.bytes, *found.multiply_adds])

    def measured(method, stage):
        def run(*arguments, **keywords):
            before, started = counters(), time.perf_counter()
            result = method(*arguments, **keywords)
            seconds, (size, *work) = time.perf_counter() - started, counters() - before
            stages[stage] += seconds, size, sum(work), max(size / limits["bytes"], (work / rates).sum())
            return result

        return run

    with ExitStack() as patches:
        for unit, name, stage in _stages(family):
            patches.enter_context(mock.patch.object(unit, name, measured(getattr(unit, name), stage)))
        _, total = getattr(alento_side, function)(*arguments)
    rest = total - sum(figures[0] for figures in stages.values())
    return {stage: figures.tolist() for stage, figures in stages.items()} | {"All else": [rest, 0, 0, 0]}


def _family():
    return alento_side.loaded["model"]._family


def _stages(family):
    stages = [(family, "prefill", "Language model, prompt"), (family, "step", "Language model, decoding")]
    if family.name == "vieneu":
        return [*stages, (family.decoder, "decode", "Codec")]
    head = family.renderer.head
    units = {"Conditioning": head._content, "Acoustic input": head._input, "Acoustic blocks": head._stack}
    units["Vocoder"] = family.renderer.vocoder._network
    return [*stages, *((unit, "run", stage) for stage, unit in units.items())]
