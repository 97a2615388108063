"""Resampling and Fourier transforms as operators. A signal is a value one channel wide."""

import math
from dataclasses import replace

import numpy as np

from alento.arrays import Floats
from alento.audio.resample import resample
from alento.checkpoints.weights import Weights
from alento.engines.onnx.recording import Recorded
from alento.web.graphs.program import Program

_RESAMPLER_REACH = 8  # in periods of the two rates: more than its kernel's


def divided_up(program: Program, count: str, divisor: int) -> str:
    return program.op("Div", program.op("Add", count, [divisor - 1]), [divisor])


def resampled(program: Program, signal: Recorded, source_rate: int, target_rate: int) -> Recorded:
    """The kernels are read off the resampler itself, as its answers to impulses."""
    common = math.gcd(source_rate, target_rate)
    step, phases, reach = source_rate // common, target_rate // common, _RESAMPLER_REACH
    impulses = np.eye((2 * reach + 1) * step, dtype=np.float32)
    answers = [resample(impulse, source_rate, target_rate)[reach * phases :][:phases] for impulse in impulses]
    rows = _slide(signal.pad(reach * step, (reach + 1) * step), program.exact(np.array(answers).T), phases, step)
    length = divided_up(program, program.op("Mul", program.length(signal.name), [phases]), step)
    return replace(rows.op("Reshape", [-1, 1]).op("Slice", [0], length), width=1)


def mel_spectrogram(program: Program, signal: Recorded, w: Weights, hop: int, power: int) -> Recorded:
    filterbank, window = (w / "mel_scale.fb").read(), (w / "spectrogram.window").read()
    bins, size = len(filterbank), 2 * (len(filterbank) - 1)
    margin = size - len(window)
    waves = _waves(program, np.pad(window, (margin // 2, margin - margin // 2)))
    parts = _slide(signal.op("Pad", [size // 2, 0, size // 2, 0], mode="reflect"), waves, 2 * bins, hop)
    squares = parts * parts
    powers = squares[:, :bins] + squares[:, bins:]
    bands = (powers if power == 2 else powers.sqrt()).op("MatMul", program.exact(filterbank))
    return replace(bands, width=filterbank.shape[1])


def inverse_stft(program: Program, magnitude: Recorded, phase: Recorded, window: Floats, hop: int) -> Recorded:
    """Of a signal that may come in pieces. It starts one hop before the first frame's centre."""
    size, overlap = len(window), len(window) // hop
    weights = np.full(magnitude.width, 2 / size, np.float32)
    weights[[0, -1]] /= 2  # the others stand for their mirror images too
    magnitude = magnitude * weights
    parts = (magnitude * phase.op("Cos")).beside(magnitude * phase.op("Sin") * -1.0)
    frames = replace(parts.op("MatMul", _waves(program, window)), width=size)

    def overlapped(frames: Recorded) -> Recorded:
        x = frames.in_context(overlap // 2, overlap // 2 - 1)
        first, *rest = (x[overlap - 1 - age : -age or None, age * hop : (age + 1) * hop] for age in range(overlap))
        return sum(rest, first)

    power = overlapped(frames * 0.0 + window**2).op("Max", np.array(1e-8, np.float32))
    return replace((overlapped(frames) / power).op("Reshape", [-1, 1]), width=1)


def _waves(program: Program, window: Floats) -> str:
    """[2 * bins, size]: windowed cosines, then sines. Made from one period on loading, which saves 4 MB each time."""
    op, size = program.op, len(window)
    at = op("Mod", op("Mul", np.arange(size // 2 + 1)[:, None], np.arange(size)), [size])
    periods = (wave(2 * np.pi * np.arange(size) / size).astype(np.float32) for wave in (np.cos, np.sin))
    return op("Mul", op("Concat", *(op("Gather", period, at) for period in periods), axis=0), window)


def _slide(signal: Recorded, kernels: str, count: int, hop: int) -> Recorded:
    """[windows, count], from `kernels` of [count, size]."""
    y = signal.op("Reshape", [1, 1, -1]).op("Conv", signal.graph.op("Unsqueeze", kernels, [1]), strides=[hop])
    return replace(y.op("Squeeze", [0]).op("Transpose"), width=count)
