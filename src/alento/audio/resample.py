"""Hann-windowed sinc resampling with torchaudio's default settings, which the models were trained behind."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from alento.arrays import Floats

_ZERO_CROSSINGS = 6  # on each side of the kernel
_ROLLOFF = 0.99  # the cutoff, as a share of the lower Nyquist frequency


def resample(samples: Floats, source_rate: int, target_rate: int) -> Floats:
    if source_rate == target_rate:
        return samples
    common = math.gcd(source_rate, target_rate)
    step, phases = source_rate // common, target_rate // common  # `step` samples in give `phases` out
    cutoff = _ROLLOFF * min(1, phases / step)
    reach = math.ceil(_ZERO_CROSSINGS / cutoff)  # in source samples
    windows = sliding_window_view(np.pad(samples, reach), 2 * reach + 1)
    resampled = np.empty(-(-len(samples) * phases // step), np.float32)
    for phase in range(min(phases, len(resampled))):
        whole, part = divmod(phase * step, phases)
        crossings = (np.arange(-reach, reach + 1) - part / phases) * cutoff
        taper = np.cos(np.pi / 2 * np.clip(crossings / _ZERO_CROSSINGS, -1, 1)) ** 2
        kernel = (cutoff * np.sinc(crossings) * taper).astype(np.float32)
        outputs = resampled[phase::phases]
        outputs[:] = np.einsum("tk,k->t", windows[whole::step][: len(outputs)], kernel)
    return resampled
