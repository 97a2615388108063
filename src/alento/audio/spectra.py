"""Centred short-time Fourier transforms, there and back."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from alento.arrays import Array, Floats


def stft(samples: Floats, window: Floats, n_fft: int, hop: int) -> Array:
    """Complex [1 + len // hop, n_fft / 2 + 1]. The edges are reflected; a short window sits in the middle."""
    margin = n_fft - len(window)
    frames = sliding_window_view(np.pad(samples, n_fft // 2, "reflect"), n_fft)[::hop]
    return np.fft.rfft(frames * np.pad(window, (margin // 2, margin - margin // 2)))


def apply_filterbank(spectra: Floats, filterbank: Floats) -> Floats:
    """`spectra @ filterbank`, kept away from BLAS, whose threads would go on spinning beside the engine's."""
    bands: Floats = np.einsum("tf,fm->tm", spectra, filterbank)
    return bands


class InverseStft:
    """Overlap-add of spectra that come in pieces. In all, n frames give (n - 1) * hop samples."""

    def __init__(self, window: Floats, hop: int) -> None:
        self._window, self._hop = window, hop
        self._overlap = -(-len(window) // hop)  # frames that cover each sample
        self._tail = np.zeros((2, self._overlap - 1, hop), np.float32)  # of the signal, and of the window's power
        self._lead_in = len(window) // 2  # samples before the first frame's centre, still to be dropped

    def push(self, spectra: Array, last: bool) -> Floats:
        count, size, hop = len(spectra), len(self._window), self._hop
        frames = np.fft.irfft(spectra, size).astype(np.float32, copy=False) * self._window
        sums = np.concatenate([self._tail, np.zeros((2, count, hop), np.float32)], axis=1)
        for index in range(self._overlap):
            part = slice(index * hop, (index + 1) * hop)
            power = self._window[part] ** 2
            sums[0, index : index + count, : len(power)] += frames[:, part]
            sums[1, index : index + count, : len(power)] += power
        self._tail = sums[:, count:]
        end = count * hop + (size // 2 - hop if last else 0)
        signal, power = sums.reshape(2, -1)[:, self._lead_in : end]
        self._lead_in = max(0, self._lead_in - end)
        samples: Floats = signal / np.maximum(power, 1e-8)
        return samples
