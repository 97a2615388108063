"""Mel spectrograms with a checkpoint's own window and filterbank."""

import numpy as np

from alento.arrays import Floats
from alento.audio.spectra import apply_filterbank, stft
from alento.checkpoints.weights import Weights


def mel_spectrogram(samples: Floats, w: Weights, hop: int, power: int) -> Floats:
    """[frames, mels]."""
    filterbank = (w / "mel_scale.fb").read()
    spectra = stft(samples, (w / "spectrogram.window").read(), 2 * (len(filterbank) - 1), hop)
    return apply_filterbank(np.abs(spectra) ** power, filterbank)
