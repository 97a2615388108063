"""Holds each stage of the native engine against this machine's limits. It runs in Alento's contender."""

import ctypes
import time
from collections import defaultdict
from contextlib import ExitStack
from functools import partial
from unittest import mock

import numpy as np

from alento.engines.native.structures import FORMATS, Counters
from benchmarks import alento_side

_READ_BYTES = 256 << 20  # more than any cache holds


def machine_limits():
    """Bytes read a second, and multiply-adds a second in each format, on all the model's threads. The best of 9."""
    machine, data = _family().engine.machine, np.ones(_READ_BYTES // 4, np.float32)
    library = machine.library

    def best_rate(work):
        def rate():
            started = time.perf_counter()
            return work() / (time.perf_counter() - started)

        return max(rate() for _ in range(9))

    def read():
        return data.itemsize * library.alento_read(machine.address, data.ctypes.data, data.size)

    multiply = partial(library.alento_multiply_in_registers, machine.address)
    return [best_rate(read), *(best_rate(partial(multiply, index, 512)) for index in range(len(FORMATS)))]


def profile(function, *arguments):
    """Runs a function of `alento_side`, and returns each stage's calls.

    Each is a row of its seconds, its bytes, and its multiply-adds in each format.
    """
    family, stages = _family(), defaultdict(list)

    def counters():
        machine, found = family.engine.machine, Counters()
        machine.library.alento_counters(machine.address, ctypes.byref(found))
        return np.array([found.bytes, *found.multiply_adds])

    def measured(method, stage):
        def run(*arguments, **keywords):
            before, started = counters(), time.perf_counter()
            result = method(*arguments, **keywords)
            stages[stage].append([time.perf_counter() - started, *(counters() - before)])
            return result

        return run

    with ExitStack() as patches:
        for unit, name, stage in _stages(family):
            patches.enter_context(mock.patch.object(unit, name, measured(getattr(unit, name), stage)))
        _, total = getattr(alento_side, function)(*arguments)
    stages["All else"] = [[total - sum(call[0] for calls in stages.values() for call in calls), 0, 0, 0, 0]]
    return {stage: np.array(calls) for stage, calls in stages.items()}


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
