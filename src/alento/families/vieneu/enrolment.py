"""The steps from a recording to a speaker embedding, around two published ONNX files."""

from collections.abc import Callable
from functools import partial

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from alento.arrays import Floats
from alento.audio.levels import frame_rms, gain
from alento.audio.spectra import apply_filterbank, stft
from alento.nn.arrays import evaluate
from alento.nn.signal import inverse_stft

DENOISER_RATE = 44_100

_TRIM_FRAME, _TRIM_HOP, _TRIM_BELOW_PEAK_DB = 2048, 512, -30.0
_DENOISER_FFT, _DENOISER_HOP, _DENOISER_TAIL = 1680, 420, 441

# Kaldi's log-mel features.
_RATE, _FRAME, _HOP, _FFT, _BANDS = 16_000, 400, 160, 512, 80
_LOWEST_HZ, _PRE_EMPHASIS, _POVEY_POWER = 20.0, 0.97, 0.85


def resample(samples: Floats, source_rate: int, target_rate: int) -> Floats:
    """With soxr, as this model's makers do."""
    return samples if source_rate == target_rate else np.asarray(soxr.resample(samples, source_rate, target_rate))


def trim(samples: Floats) -> Floats:
    levels = frame_rms(np.pad(samples, _TRIM_FRAME // 2), _TRIM_FRAME, _TRIM_HOP)
    sounding = np.flatnonzero(levels >= levels.max() * gain(_TRIM_BELOW_PEAK_DB))
    return samples[sounding[0] * _TRIM_HOP : (sounding[-1] + 1) * _TRIM_HOP]


def denoise(samples: Floats, network: Callable[[dict[str, Floats]], list[Floats]]) -> Floats:
    """At `DENOISER_RATE`. The network takes and gives magnitudes, cosines and sines, each [1, bins, frames]."""
    peak, window = max(float(np.abs(samples).max()), 1e-7), np.hanning(_DENOISER_FFT + 1)[:-1]
    spectra = stft(np.pad(samples / peak, (0, _DENOISER_TAIL)), window, _DENOISER_FFT, _DENOISER_HOP)[:-1].T[None]
    parts = {"mag": np.abs(spectra), "cos": np.cos(np.angle(spectra)), "sin": np.sin(np.angle(spectra))}
    magnitude, cos, sin = network({name: np.ascontiguousarray(part, np.float32) for name, part in parts.items()})
    real, imaginary = (np.pad((magnitude * part)[0].T, ((0, 1), (0, 0)), "edge") for part in (cos, sin))
    cleaned = evaluate(partial(inverse_stft, window=window.astype(np.float32), hop=_DENOISER_HOP), real, imaginary)
    return peak * cleaned[1:].ravel()[: len(samples)]


def filterbank_features(samples: Floats, rate: int) -> Floats:
    """[frames, 80], less each band's mean over time."""
    frames = sliding_window_view(resample(samples, rate, _RATE).astype(np.float64), _FRAME)[::_HOP]
    frames = frames - frames.mean(axis=1, keepdims=True)
    frames = frames - _PRE_EMPHASIS * np.pad(frames[:, :-1], ((0, 0), (1, 0)), "edge")
    power = np.abs(np.fft.rfft(frames * np.hanning(_FRAME) ** _POVEY_POWER, _FFT)) ** 2
    mels = np.log1p(np.fft.rfftfreq(_FFT, 1 / _RATE) / 700)
    edges = np.linspace(np.log1p(_LOWEST_HZ / 700), mels[-1], _BANDS + 2)
    triangles = np.stack([np.interp(mels, edges[band : band + 3], [0, 1, 0]) for band in range(_BANDS)], axis=1)
    features = np.log(np.maximum(apply_filterbank(power, triangles), np.finfo(np.float32).eps))
    return np.asarray(features - features.mean(axis=0), np.float32)
