"""The centred short-time Fourier transform of an array."""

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
