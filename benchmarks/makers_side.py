"""The makers' half of each measurement. It runs in their environment."""

import time
from unittest import mock

import numpy as np
import torch

_loaded = {}


def load_model(folder, voice, threads, setting, device="cpu"):
    torch.set_num_threads(threads)
    if (folder / "speech_tokenizer").exists():
        _load_vieneu(folder, voice)
    else:
        _load_sopro(folder, voice, setting, device)


def _load_vieneu(folder, voice):
    from tests.oracle.vieneu import load

    engine = load(folder)
    # The stand-in's tokenizer is only a sketch, so these ids stand for the phonemes; there are as many as ours.
    engine.tokenizer = mock.Mock(encode=lambda phonemes, **_: [44 + ord(letter) % 256 for letter in phonemes])
    embedding, codes = np.loadtxt(voice / "speaker.emb.txt", delimiter=","), np.loadtxt(voice / "ref_codes.txt", int)
    _loaded.update(model=engine, voice={"speaker_emb": embedding, "ref_codes": codes})


def run_vieneu(phonemes, frames):
    """The oracle codec cannot stream, so the first audio comes with the last."""
    started = time.perf_counter()
    _loaded["model"].infer(phonemes, **_loaded["voice"], max_new_frames=frames, frame_cap=False)
    return [time.perf_counter() - started] * 2


def _load_sopro(folder, clip, setting, device):
    from sopro import SoproTTS

    dtype = torch.bfloat16 if setting == "bf16" else torch.float32
    model = SoproTTS.from_pretrained(folder, device, dtype, quantization="int8" if setting == "int8" else None)
    _loaded.update(model=model, voice=model.prepare_reference(clip, stream=True))


def run_sopro(text, seconds, streaming):
    model, voice = _loaded["model"], _loaded["voice"]
    options = {"min_seconds": seconds + 1, "max_seconds": seconds}
    torch.manual_seed(1)
    started = time.perf_counter()
    chunks = model.stream(text, voice, **options) if streaming else [model.synthesize(text, voice, **options)]
    times = [time.perf_counter() - started for _ in map(torch.Tensor.cpu, chunks)]  # which waits for a GPU
    return times[0], times[-1]
