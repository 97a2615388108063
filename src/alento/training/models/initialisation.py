"""The weights that a network starts from."""

import math
from typing import Literal

import numpy as np
from transformers.audio_utils import mel_filter_bank

from alento.arrays import Floats
from alento.checkpoints.weights import Layout, Shape, Weights
from alento.families.sopro.config import Config
from alento.families.sopro.layout import layouts
from alento.training.models.parameters import weights_of

Part = Literal["model", "semantic_encoder", "speaker_encoder", "vocoder"]

_EMBEDDING_DEVIATION = 0.3
_MATRIX_GAIN = 0.6  # about that of PyTorch's own layers
_LAYER_SCALE = 0.5
_SPEAKER_BAND_HZ = (20.0, 7600.0)

# The acoustic head starts as the identity with no output, as in DiT's adaLN-Zero.
_ZERO = ("bias", "mod.1.weight", "acoustic_head.out_proj.weight")


def initial_weights(config: Config, part: Part, rng: np.random.Generator) -> Weights:
    return weights_of(initial_arrays(config, part, layouts(config)[part], rng))


def initial_arrays(config: Config, part: Part, layout: Layout, rng: np.random.Generator) -> dict[str, Floats]:
    return {
        name: _filterbank(config, part, *shape) if name.endswith(".fb") else _initial(config, name, shape, rng)
        for name, shape in layout.items()
    }


def _initial(config: Config, name: str, shape: Shape, rng: np.random.Generator) -> Floats:
    if name.endswith(_ZERO):
        return np.zeros(shape)
    if name.endswith("window"):
        return np.hanning(shape[0] + 1)[:-1]
    if name == "pos_emb":
        return _sinusoids(*shape)
    if len(shape) == 1:
        scales = {"gamma": 1 / config.vocoder.num_layers, "scale": _LAYER_SCALE}
        return np.full(shape, scales.get(name.rpartition(".")[2], 1.0))
    is_table = name.endswith(("emb.weight", "queries"))
    deviation = _EMBEDDING_DEVIATION if is_table else _MATRIX_GAIN / math.sqrt(math.prod(shape[1:]))
    return deviation * rng.standard_normal(shape, np.float32)


def _sinusoids(positions: int, width: int) -> Floats:
    angles = np.arange(positions)[:, None] * np.geomspace(1, 1e-4, width // 2)
    return np.concatenate([np.sin(angles), np.cos(angles)], axis=1)


def _filterbank(config: Config, part: Part, bins: int, mels: int) -> Floats:
    """The vocoder has Vocos's filters, and the encoders Whisper's kind."""
    if part == "vocoder":
        return mel_filter_bank(bins, mels, 0, config.sample_rate / 2, config.sample_rate, None, "htk")
    rate = config.speaker.sample_rate if part == "speaker_encoder" else config.semantic.sample_rate
    low, high = _SPEAKER_BAND_HZ if part == "speaker_encoder" else (0, rate / 2)
    return mel_filter_bank(bins, mels, low, high, rate, "slaney", "slaney")
