"""From a mel spectrogram to samples: ConvNeXt blocks, then an inverse Fourier transform."""

import math
from functools import partial

import numpy as np

from alento.arrays import Array, Floats
from alento.audio.spectra import InverseStft
from alento.checkpoints.weights import Weights
from alento.engines.engine import Engine, State
from alento.families.sopro.config import Config, VocoderConfig
from alento.families.sopro.layout import VOCODER_KERNEL
from alento.families.sopro.mel import mel_spectrogram
from alento.nn.ops import Network, Value, conv, layer_norm, linear

_EPS = 1e-6
CONTEXT_FRAMES = 32  # of the reference, heard by the vocoder before the new speech but not by the listener


class Vocoder:
    """Mels here are normalised, as the acoustic head takes and gives them."""

    def __init__(self, w: Weights, config: Config, engine: Engine) -> None:
        self._w, self._config = w, config.vocoder
        self.mean = np.array(config.model.acoustic_mel_mean, np.float32)
        self.std = np.array(config.model.acoustic_mel_std, np.float32)
        limit = self._config.band_limit_hz
        self.bins = math.ceil(limit * self._config.n_fft / config.sample_rate) if limit > 0 else None
        self._network = engine.network(vocoder_network(w, self._config))

    def analyse(self, samples: Floats) -> Floats:
        mel = mel_spectrogram(samples, self._w / "feature_extractor.mel_spec", self._config.hop_length, power=1)
        normalised: Floats = (np.log(np.maximum(mel, 1e-7)) - self.mean) / self.std
        return normalised

    def begin(self, reference: Floats) -> "Vocoding":
        inverse = InverseStft((self._w / "head.istft.window").read(), self._config.hop_length)
        context = reference[-CONTEXT_FRAMES:]
        delay = sum(_lookaheads(self._config))
        return Vocoding(self, inverse, context, len(context) * self._config.hop_length, delay)

    def spectra(self, mel: Floats, state: State, last: bool) -> Array:
        log_magnitude, phase = np.split(self._network.run(state, last, mel=mel * self.std + self.mean), 2, axis=1)
        magnitude = np.exp(np.minimum(log_magnitude, math.log(self._config.max_magnitude)))
        spectra = np.empty(phase.shape, np.complex64)
        spectra.real, spectra.imag = magnitude * np.cos(phase), magnitude * np.sin(phase)
        return spectra[:, : self.bins]  # the inverse transform takes missing bins as zero


class Vocoding:
    """One stretch of speech on its way through the vocoder, whole or in pieces."""

    def __init__(self, vocoder: Vocoder, inverse: InverseStft, context: Floats, unheard: int, delay: int) -> None:
        self._vocoder, self._inverse, self._state = vocoder, inverse, State()
        self._waiting = context  # frames
        self._unheard = unheard  # samples still to be dropped
        self._delay = delay  # frames by which the output trails the input

    def push(self, mel: Floats, last: bool) -> Floats:
        self._waiting = np.concatenate([self._waiting, mel])
        if not last and len(self._waiting) <= self._delay:  # too few to reach the last layer
            return np.zeros(0, np.float32)
        samples = self._inverse.push(self._vocoder.spectra(self._waiting, self._state, last), last)
        heard = samples[self._unheard :]
        self._waiting, self._delay = mel[:0], 0
        self._unheard -= len(samples) - len(heard)
        return heard


def _lookaheads(config: VocoderConfig) -> list[int]:
    """In frames: the embedding's, then each block's."""
    if config.causal:
        return [config.lookahead_frames, *config.block_lookaheads[: config.num_layers]]
    return [VOCODER_KERNEL // 2] * (1 + config.num_layers)


def vocoder_network(w: Weights, config: VocoderConfig) -> Network:
    """[frames, mels] to each bin's log magnitude beside each bin's phase."""
    return Network("vocoder", partial(_backbone, config), w, {"mel": config.n_mels})


def _backbone(config: VocoderConfig, w: Weights, mel: Value) -> Value:
    trunk = w / "backbone"
    first, *rest = ((VOCODER_KERNEL - 1 - after, after) for after in _lookaheads(config))
    x = layer_norm(conv(mel.in_context(*first), trunk / "embed"), trunk / "norm", _EPS)
    for index, (before, after) in enumerate(rest):
        block, x = trunk / "convnext" / index, x.in_context(before, after)
        y = layer_norm(conv(x, block / "dwconv", groups=config.dim), block / "norm", _EPS)
        y = linear(linear(y, block / "pwconv1").activate("gelu"), block / "pwconv2")
        x = x[before : -after or None] + y * (block / "gamma").read()
    return linear(layer_norm(x, trunk / "final_layer_norm", _EPS), w / "head.out")
