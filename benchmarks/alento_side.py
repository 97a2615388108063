"""Alento's half of each measurement. `makers_side.py` has the makers'."""

import time
import timeit
import warnings
from collections import Counter
from contextlib import ExitStack
from functools import partial
from unittest import mock

import numpy as np

import alento

warnings.simplefilter("ignore", alento.AlentoWarning)  # a random model always runs to its length limit

_loaded = {}


def load_model(folder, clip, threads, setting, device="cpu"):
    model = alento.load(folder, threads=threads, engine=setting, device=device)
    _loaded.update(model=model, voice=model.voice(clip))


def run_sopro(text, seconds, streaming):
    """Seconds to the first audio, and to the last."""
    model, voice = _loaded["model"], _loaded["voice"]
    options = {"min_seconds": seconds + 1, "max_seconds": seconds, "retries": 0, "seed": 1}
    started = time.perf_counter()
    chunks = model.stream(text, voice, **options) if streaming else [model.speak(text, voice, **options)]
    times = [time.perf_counter() - started for _ in chunks]
    return times[0], times[-1]


def run_vieneu(phonemes, frames):
    model, voice = _loaded["model"], _loaded["voice"]
    options = {"phonemes": True, "max_tokens": frames, "auto_frame_cap": False, "retries": 0, "seed": 1}
    started = time.perf_counter()
    times = [time.perf_counter() - started for _ in model.stream(phonemes, voice, **options)]
    return times[0], times[-1]


def stage_seconds(function, *arguments):
    """Runs one of the functions above with a stopwatch on each unit that the engine runs."""
    family, seconds = _loaded["model"]._family, Counter()
    if family.name == "sopro":
        head = family.renderer.head
        units = [(family.language_model.stack, "decode", "Language model"), (head._content, "run", "Conditioning")]
        units += [(head._input, "run", "Acoustic input"), (head._stack, "run", "Acoustic blocks")]
        units += [(family.renderer.vocoder._network, "run", "Vocoder")]
    else:
        units = [(family.language_model.frames, "decode", "Language model")]
        units += [(stack, "run", "Codec") for stack in family.decoder._stacks.values()]

    def timed(method, stage):
        def run(*arguments, **keywords):
            started, result = time.perf_counter(), method(*arguments, **keywords)
            prompt = stage == "Language model" and len(getattr(row := arguments[0][0], "x", row)) > 1
            seconds[f"{stage}, prompt" if prompt else stage] += time.perf_counter() - started
            return result

        return run

    with ExitStack() as patches:
        for unit, name, stage in units:
            patches.enter_context(mock.patch.object(unit, name, timed(getattr(unit, name), stage)))
        _, total = globals()[function](*arguments)
    return dict(seconds) | {"All else": total - seconds.total()}


def decoding_bandwidth(context, repeats=200):
    """In bytes a second: Sopro's decoding step, and in turn with it a plain read of as many bytes."""
    family = _loaded["model"]._family
    stack, machine = family.language_model.stack, family.engine.machine
    shape = stack.description
    size = stack.packed.data.nbytes + context * shape.depth * shape.kv_heads * shape.head_dim * 2 * 2
    data, x = np.ones(size // 4, np.float32), np.random.default_rng(0).standard_normal((context, shape.width), "f")
    prefix, rounds = stack.new_cache(), []
    stack.run(x[:-10], prefix, keep=0)
    for _ in range(repeats // 20):
        step = partial(stack.run, x[:1], prefix.fork())
        read = partial(machine.library.alento_read, machine.address, data.ctypes.data, data.size)
        rounds += zip(*(timeit.repeat(work, number=1, repeat=20) for work in (step, read)), strict=True)
    return (size / np.median(rounds, axis=0)).tolist()
