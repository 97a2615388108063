"""Resampling as operators. A signal is a value one channel wide."""

import math
from dataclasses import replace

import numpy as np

from alento.audio.resample import resample
from alento.engines.onnx.program import Program
from alento.engines.onnx.recording import Recorded

_RESAMPLER_REACH = 8  # in periods of the two rates: more than its kernel's


def divided_up(program: Program, count: str, divisor: int) -> str:
    return program.op("Div", program.op("Add", count, [divisor - 1]), [divisor])


def resampled(program: Program, signal: Recorded, source_rate: int, target_rate: int) -> Recorded:
    """The kernels are read off the resampler itself, as its answers to impulses."""
    common = math.gcd(source_rate, target_rate)
    step, phases, reach = source_rate // common, target_rate // common, _RESAMPLER_REACH
    impulses = np.eye((2 * reach + 1) * step, dtype=np.float32)
    answers = [resample(impulse, source_rate, target_rate)[reach * phases :][:phases] for impulse in impulses]
    rows = signal.pad(reach * step, (reach + 1) * step).correlate(program.exact(np.array(answers).T), phases, step)
    length = divided_up(program, program.op("Mul", program.length(signal.name), [phases]), step)
    return replace(rows.op("Reshape", [-1, 1]).op("Slice", [0], length), width=1)
