"""Alento's half of each measurement. `makers_side.py` has the same functions."""

import time
import warnings

import alento

warnings.simplefilter("ignore", alento.AlentoWarning)  # a random model always runs to its length limit

_loaded = {}


def load_sopro(folder, clip, threads, setting):
    model = alento.load(folder, threads=threads, engine=setting)
    _loaded.update(model=model, voice=model.voice(clip))


def run_sopro(text, seconds, live):
    """Seconds to the first audio, and to the last."""
    model, voice = _loaded["model"], _loaded["voice"]
    options = {"min_seconds": seconds + 1, "max_seconds": seconds, "retries": 0, "seed": 1}
    started = time.perf_counter()
    chunks = model.stream(text, voice, **options) if live else [model.speak(text, voice, **options)]
    times = [time.perf_counter() - started for _ in chunks]
    return times[0], times[-1]
