"""How the tests compare results."""

import re

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def assert_close(ours, theirs, tolerance=1e-3):
    """The largest error, as a share of the expected tensor's root mean square."""
    assert ours.shape == theirs.shape
    error = np.abs(ours - theirs).max() / np.sqrt(np.mean(np.square(theirs)))
    assert error <= tolerance, error


def snr(exact, approximate):
    assert exact.shape == approximate.shape
    return 10 * np.log10(np.sum(np.square(exact, dtype=float)) / max(np.sum(np.square(exact - approximate)), 1e-30))


def spectral_distance(ours, theirs):
    """The mean difference in dB between two spectrograms, down to 80 dB below the peak."""
    assert len(ours) == len(theirs)
    a, b = (np.abs(np.fft.rfft(sliding_window_view(x, 1024)[::256] * np.hanning(1024))) for x in (ours, theirs))
    floor = b.max() * 1e-4
    return np.abs(20 * np.log10(np.maximum(a, floor) / np.maximum(b, floor))).mean()


def pitch_of(samples, rate):
    return np.abs(np.fft.rfft(samples)).argmax() * rate / len(samples)


def words(text):
    return re.findall(r"[\w']+", text.lower())
