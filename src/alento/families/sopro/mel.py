"""The three log-mel front ends, each with its checkpoint's own window and filterbank."""

import math

import numpy as np

from alento.checkpoints.weights import Weights
from alento.families.sopro.config import Config, SemanticConfig, SpeakerConfig
from alento.nn.ops import Value, log
from alento.nn.signal import mel_spectrogram

DYNAMIC_RANGE = 8.0  # decades of power that the semantic encoder hears


def acoustic_mel(vocoder: Weights, config: Config, samples: Value) -> Value:
    """Normalised, as the acoustic head takes and gives it."""
    bands = _bands(samples, vocoder / "feature_extractor.mel_spec", config.vocoder.hop_length, power=1)
    return (log(bands, 1e-7) - np.array(config.model.acoustic_mel_mean)) / np.array(config.model.acoustic_mel_std)


def speaker_mel(w: Weights, config: SpeakerConfig, samples: Value) -> Value:
    return log(_bands(samples, w / "frontend.mel", config.hop_length, power=2), config.mel_log_floor)


def semantic_bands(w: Weights, config: SemanticConfig, samples: Value) -> Value:
    """Powers, which run on a few frames past the end of the samples."""
    return _bands(samples.pad(0, config.n_fft), w / "frontend.mel", config.hop_length, power=2)


def semantic_mel(bands: Value) -> Value:
    """Whisper's scaling."""
    decades = log(bands, 1e-10) / math.log(10)
    peak = decades.reduce("max", "channels").reduce("max", "time")
    return decades.combine("max", peak - DYNAMIC_RANGE) / 4.0 + 1.0


def _bands(samples: Value, w: Weights, hop: int, power: int) -> Value:
    return mel_spectrogram(samples, (w / "spectrogram.window").read(), (w / "mel_scale.fb").read(), hop, power)
