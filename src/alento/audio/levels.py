"""Measuring and shaping loudness."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from alento.arrays import Floats

LIMITER_KNEE = 0.9


def gain(decibels: float) -> float:
    return float(10 ** (decibels / 20))


def decibels(amplitude: float) -> float:
    return float(20 * np.log10(amplitude))


def frame_rms(samples: Floats, size: int, hop: int) -> Floats:
    """The level of each whole frame."""
    if len(samples) < size:
        return np.zeros(0, np.float32)
    levels: Floats = np.sqrt(sliding_window_view(np.square(samples), size)[::hop].mean(axis=1))
    return levels


def runs(flags: NDArray[np.bool]) -> list[tuple[int, int]]:
    """Where each unbroken stretch of true values starts and stops."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def fade(samples: Floats, rise: int = 0, fall: int = 0) -> Floats:
    """Linear ramps of so many samples. A signal of two ramps or less is left as it is."""
    if len(samples) <= 2 * max(rise, fall):
        return samples
    faded = samples.copy()
    faded[:rise].T[...] *= np.linspace(0, 1, rise, dtype=np.float32)
    faded[len(faded) - fall :].T[...] *= np.linspace(1, 0, fall, dtype=np.float32)
    return faded


class EdgeFades:
    """Ramps of `length` samples at both ends of a stream, whose pieces are longer than that. It lags by one ramp."""

    def __init__(self, length: int) -> None:
        self._length = length
        self._held: Floats | None = None

    def push(self, piece: Floats) -> Floats:
        joined = fade(piece, rise=self._length) if self._held is None else np.concatenate([self._held, piece])
        self._held = joined[len(joined) - self._length :]
        return joined[: len(joined) - self._length]

    def flush(self) -> Floats:
        held = np.zeros(0, np.float32) if self._held is None else self._held
        return (held.T * np.linspace(1, 0, len(held), dtype=np.float32)).T


def soft_limit(samples: Floats) -> Floats:
    """Bend what lies above the knee so that it stays within [-1, 1]."""
    loud = np.abs(samples) > LIMITER_KNEE
    headroom = 1 - LIMITER_KNEE
    bent = LIMITER_KNEE + headroom * np.tanh((np.abs(samples[loud]) - LIMITER_KNEE) / headroom)
    limited = samples.copy()
    limited[loud] = np.copysign(bent, samples[loud])
    return limited
