"""From a mel spectrogram to samples: ConvNeXt blocks, then an inverse Fourier transform."""

import math
from functools import partial

import numpy as np

from alento.arrays import Floats
from alento.checkpoints.weights import Weights
from alento.engines.engine import Engine, RunningNetwork, State
from alento.families.sopro.config import Config, VocoderConfig
from alento.families.sopro.layout import VOCODER_KERNEL
from alento.families.sopro.mel import acoustic_mel
from alento.nn.arrays import evaluate
from alento.nn.ops import Network, Value, conv, layer_norm, linear
from alento.nn.sampling import checked_numbers
from alento.nn.signal import inverse_stft, istft_lookahead

CONTEXT_FRAMES = 32  # of the reference, heard by the vocoder before the new speech but not by the listener

_EPS = 1e-6
_MAX_CHUNK_FRAMES = 192  # in one call, so that a long segment's activations stay in the CPU's cache


class Vocoder:
    """Mels here are normalised, as the acoustic head takes and gives them."""

    def __init__(self, w: Weights, config: Config, engine: Engine) -> None:
        self._w, self._config = w, config
        self._network = engine.network(vocoder_network(w, config))

    def analyse(self, samples: Floats) -> Floats:
        return evaluate(partial(acoustic_mel, self._w, self._config), samples[:, None])

    def begin(self, reference: Floats) -> "VocoderStream":
        return VocoderStream(self._network, self._config.vocoder, reference[-CONTEXT_FRAMES:])


class VocoderStream:
    """One stretch of speech on its way through the vocoder, whole or in chunks."""

    def __init__(self, network: RunningNetwork, config: VocoderConfig, context: Floats) -> None:
        self._network, self._state = network, State()
        self._waiting = context  # frames
        self._unheard = unheard_samples(config, len(context))  # that are still to be dropped
        self._delay = sum(_lookaheads(config)) + istft_lookahead(config.n_fft, config.hop_length)  # frames

    def push(self, mel: Floats, last: bool) -> Floats:
        self._waiting = np.concatenate([self._waiting, mel])
        if not last and len(self._waiting) <= self._delay:  # too few to reach the last layer
            return np.zeros(0, np.float32)
        *chunks, final = np.split(self._waiting, range(_MAX_CHUNK_FRAMES, len(self._waiting), _MAX_CHUNK_FRAMES))
        run = partial(self._network.run, self._state)
        samples = np.concatenate([*(run(False, mel=chunk) for chunk in chunks), run(last, mel=final)]).ravel()
        heard = checked_numbers(samples)[self._unheard :]  # here, since trimming could take damage for silence
        self._waiting, self._delay = mel[:0], 0
        self._unheard -= len(samples) - len(heard)
        return heard


def unheard_samples(config: VocoderConfig, context_frames: int) -> int:
    """Those of the context, and the hop before the first frame's centre."""
    return (context_frames + 1) * config.hop_length


def _lookaheads(config: VocoderConfig) -> list[int]:
    """In frames: the embedding's, then each block's."""
    if config.causal:
        return [config.lookahead_frames, *config.block_lookaheads[: config.num_layers]]
    return [VOCODER_KERNEL // 2] * (1 + config.num_layers)


def vocoder_network(w: Weights, config: Config) -> Network:
    """[batch, frames, mels] to samples, [batch, frames, hop_length]."""
    return Network("vocoder", partial(_vocoder, config), w, {"mel": config.vocoder.n_mels})


def _vocoder(config: Config, w: Weights, mel: Value) -> Value:
    own, bins = config.vocoder, config.vocoder.n_fft // 2 + 1
    log_mel = mel * np.array(config.model.acoustic_mel_std) + np.array(config.model.acoustic_mel_mean)
    spectra = linear(_backbone(own, w / "backbone", log_mel), w / "head.out")
    magnitude, phase = spectra[..., :bins].combine("min", math.log(own.max_magnitude)).apply("exp"), spectra[..., bins:]
    if own.band_limit_hz > 0:
        magnitude *= (np.arange(bins) < own.band_limit_hz * own.n_fft / config.sample_rate).astype(np.float32)
    window = (w / "head.istft.window").read()
    return inverse_stft(magnitude * phase.apply("cos"), magnitude * phase.apply("sin"), window, own.hop_length)


def _backbone(config: VocoderConfig, w: Weights, mel: Value) -> Value:
    first, *rest = ((VOCODER_KERNEL - 1 - after, after) for after in _lookaheads(config))
    x = layer_norm(conv(mel.with_streaming_context(*first), w / "embed"), w / "norm", _EPS)
    for index, (before, after) in enumerate(rest):
        block, x = w / "convnext" / index, x.with_streaming_context(before, after)
        y = layer_norm(conv(x, block / "dwconv", groups=config.dim), block / "norm", _EPS)
        y = linear(linear(y, block / "pwconv1").apply("gelu"), block / "pwconv2")
        x = x[:, before : -after or None] + y * (block / "gamma").read()
    return layer_norm(x, w / "final_layer_norm", _EPS)
