"""Alento's half of each measurement. `makers_side.py` has the makers'."""

import time
import warnings

import numpy as np

import alento

warnings.simplefilter("ignore", alento.AlentoWarning)  # a random model always runs to its length limit

loaded = {}


def load_model(folder, clip, threads, setting, device="cpu"):
    model = alento.load(folder, threads=threads, engine=setting, device=device)
    loaded.update(model=model, voice=model.voice(clip))


def run_sopro(text, seconds, streaming):
    """Seconds to the first audio, and to the last."""
    model, voice = loaded["model"], loaded["voice"]
    options = _sopro_options(seconds)
    started = time.perf_counter()
    chunks = model.stream(text, voice, **options) if streaming else [model.speak(text, voice, **options)]
    times = [time.perf_counter() - started for _ in chunks]
    return times[0], times[-1]


def run_sopro_batch(text, seconds, count):
    """Seconds that one call of `speak_batch` takes, and seconds of audio that it returns."""
    options = _sopro_options(seconds)
    started = time.perf_counter()
    audios = loaded["model"].speak_batch([text] * count, loaded["voice"], **options)
    return time.perf_counter() - started, sum(audio.duration for audio in audios)


def language_model_rates(prompt_tokens, new_tokens):
    """Tokens a second of Sopro's language model: on a prompt, and then decoding after it."""
    stack = loaded["model"]._family.language_model.stack
    x, cache = (
        np.random.default_rng(0).standard_normal((prompt_tokens, stack.description.width), "f"),
        stack.new_cache(),
    )
    started = time.perf_counter()
    stack.decode([x], [cache])
    between = time.perf_counter()
    for _ in range(new_tokens):
        stack.decode([x[:1]], [cache])
    return prompt_tokens / (between - started), new_tokens / (time.perf_counter() - between)


def run_vieneu(phonemes, frames):
    model, voice = loaded["model"], loaded["voice"]
    started = time.perf_counter()
    times = [time.perf_counter() - started for _ in model.stream(phonemes, voice, **_vieneu_options(frames))]
    return times[0], times[-1]


def run_vieneu_batch(phonemes, frames, count):
    """Seconds for so many calls of `speak`, and for one call of `speak_batch`."""
    model, voice, started = loaded["model"], loaded["voice"], time.perf_counter()
    texts = [phonemes[: len(phonemes) - 3 * index] for index in range(count)]
    alone = [model.speak(text, voice, **_vieneu_options(frames)) for text in texts]
    between = time.perf_counter()
    together = model.speak_batch(texts, voice, **_vieneu_options(frames))
    ended = time.perf_counter()
    assert all(np.array_equal(one.samples, other.samples) for one, other in zip(alone, together, strict=True))
    return between - started, ended - between


def _sopro_options(seconds):
    return {"min_seconds": seconds + 1, "max_seconds": seconds, "retries": 0, "seed": 1}


def _vieneu_options(frames):
    return {"phonemes": True, "max_tokens": frames, "auto_frame_cap": False, "retries": 0, "seed": 1}
