"""The makers' half of each measurement. It runs in their environment."""

import time

import torch

_loaded = {}


def load_sopro(folder, clip, threads, setting):
    from sopro import SoproTTS

    torch.set_num_threads(threads)
    dtype = torch.bfloat16 if setting == "bf16" else torch.float32
    model = SoproTTS.from_pretrained(folder, dtype=dtype, quantization="int8" if setting == "int8" else None)
    _loaded.update(model=model, voice=model.prepare_reference(clip, stream=True))


def run_sopro(text, seconds, live):
    model, voice = _loaded["model"], _loaded["voice"]
    options = {"min_seconds": seconds + 1, "max_seconds": seconds}
    torch.manual_seed(1)
    started = time.perf_counter()
    chunks = model.stream(text, voice, **options) if live else [model.synthesize(text, voice, **options)]
    times = [time.perf_counter() - started for _ in chunks]
    return times[0], times[-1]
