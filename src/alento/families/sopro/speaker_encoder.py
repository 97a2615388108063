"""From a recording to the vector that tells the acoustic head who is speaking."""

from functools import partial

import numpy as np

from alento.arrays import Floats
from alento.checkpoints.weights import Weights
from alento.engines.engine import Engine
from alento.families.sopro.checkpoint import Checkpoint
from alento.families.sopro.config import ModelConfig, SpeakerConfig
from alento.families.sopro.mel import speaker_mel
from alento.nn.arrays import evaluate
from alento.nn.ops import Network, Value, conv, kernel_size, linear, mean, shifts, sqrt

_SMOOTHING_FRAMES = 5


def encode_speaker(checkpoint: Checkpoint, engine: Engine, samples: Floats) -> Floats:
    """`samples` are at the encoder's rate. Returns [1, acoustic_spk_dim]."""
    network = engine.network(speaker_network(checkpoint.model, checkpoint.config.model))
    return network.run(traits=_encode_traits(checkpoint, engine, samples))


def encode_condition(checkpoint: Checkpoint, engine: Engine, samples: Floats) -> Floats:
    """A vector halfway through `encode_speaker`, for which there is a known answer."""
    inputs = {"x": checkpoint.config.model.cond_in_dim}
    network = engine.network(Network("condition", lambda w, x: _mlp(x, w), checkpoint.model / "cond_proj", inputs))
    return network.run(x=_encode_traits(checkpoint, engine, samples))


def _encode_traits(checkpoint: Checkpoint, engine: Engine, samples: Floats) -> Floats:
    w, config = checkpoint.speaker_encoder, checkpoint.config.speaker
    mel = evaluate(partial(speaker_mel, w, config), samples[:, None])
    return engine.network(traits_network(w, config)).run(mel=mel)


def traits_network(w: Weights, config: SpeakerConfig) -> Network:
    """A log mel to one row: who speaks, and then how."""
    return Network("speaker-traits", partial(_traits, config), w, {"mel": config.n_mels})


def speaker_network(model: Weights, config: ModelConfig) -> Network:
    return Network("speaker", _speaker, model, {"traits": config.cond_in_dim})


def _speaker(model: Weights, traits: Value) -> Value:
    return linear(_unit_mlp(traits, model / "cond_proj"), model / "acoustic_head.spk_proj")


def _traits(config: SpeakerConfig, w: Weights, mel: Value) -> Value:
    x = _frames(mel, w, config)

    scores = linear(linear(x, w / "id_pool.attn.0").apply("tanh"), w / "id_pool.attn.2")
    attention = (scores - scores.reduce("max", "time")).apply("exp")
    identity = _unit_mlp(_statistics(x, attention / mean(attention, "time")), w / "id_head")

    first, *rest = shifts(x.pad(_SMOOTHING_FRAMES // 2, _SMOOTHING_FRAMES // 2), _SMOOTHING_FRAMES)
    style = _statistics(x).concat(_statistics(sum(rest, first) / _SMOOTHING_FRAMES))

    return identity.concat(_mlp(style, w / "style_head"), _mlp(style, w / "style_ctrl_head"))


def _frames(mel: Value, w: Weights, config: SpeakerConfig) -> Value:
    x = mel.normalise("layer", np.ones(config.n_mels, np.float32), None, 1e-5)
    x = _group_norm(_centred_conv(x, w / "stem.0.conv"), w / "stem.1").apply("silu")
    stages = []
    for stage, (channels, blocks) in enumerate(zip(config.stage_channels, config.blocks_per_stage, strict=False)):
        transition = w / "transitions" / stage
        x = _centred_conv(x, transition / "conv", stride=2 if stage == 0 else 1)
        x = _group_norm(x, transition / "norm").apply("silu")
        for block in range(blocks):
            dilation = config.dilation_cycle[block % len(config.dilation_cycle)]
            x = x + _residual(x, w / "stages" / stage / block, channels, dilation)
        stages.append(x)
    return _group_norm(linear(stages[0].concat(*stages[1:]), w / "fuse.0"), w / "fuse.1").apply("silu")


def _residual(x: Value, w: Weights, channels: int, dilation: int) -> Value:
    x = linear(_group_norm(x, w / "norm1"), w / "pw_in")
    x = x[..., :channels] * x[..., channels:].apply("sigmoid")
    x = _centred_conv(x, w / "dw.conv", dilation=dilation, groups=channels)
    x = _group_norm(x, w / "norm2").apply("silu")
    excitation = linear(linear(mean(x, "time"), w / "se.net.1").apply("silu"), w / "se.net.3")
    return linear(x * excitation.apply("sigmoid"), w / "pw_out")


def _centred_conv(x: Value, w: Weights, stride: int = 1, dilation: int = 1, groups: int = 1) -> Value:
    span = dilation * (kernel_size(w) - 1)
    return conv(x.pad(span // 2, span - span // 2), w, stride=stride, dilation=dilation, groups=groups)


def _group_norm(x: Value, w: Weights) -> Value:
    """One group: over all the frames and channels at once."""
    centred = x - mean(mean(x, "channels"), "time")
    deviation = sqrt(mean(mean(centred * centred, "channels"), "time") + 1e-5)
    return centred / deviation * w.weight + (w / "bias").read()


def _statistics(x: Value, weight: Value | float = 1.0) -> Value:
    """Each channel's mean, and then its deviation. The weights average 1."""
    average = mean(x * weight, "time")
    centred = x - average
    return average.concat(sqrt(mean(centred * centred * weight, "time"), 1e-6))


def _mlp(x: Value, w: Weights) -> Value:
    return linear(linear(x, w / 0).apply("silu"), w / 3)


def _unit_mlp(x: Value, w: Weights) -> Value:
    """With its output scaled to length 1."""
    y, width = _mlp(x, w), (w / "3.weight").shape[0]
    return y / sqrt(mean(y * y, "channels") * width, 1e-24)
