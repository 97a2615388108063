"""The networks of the acoustic head."""

from functools import partial

import numpy as np

from alento.checkpoints.weights import Weights
from alento.families.sopro.config import ModelConfig
from alento.families.sopro.layout import POSITION_GROUPS
from alento.nn.ops import Network, Value, conv, kernel_size, linear
from alento.nn.transformer import Block, Rope, Stack

_TIME_SCALE = 1000.0


def content_network(w: Weights, config: ModelConfig) -> Network:
    """Token embeddings, and the index of each frame's token, to what each frame should say."""
    return Network("content", _content, w, {"embeddings": config.latent_dim, "alignment": None})


def _content(w: Weights, embeddings: Value, alignment: Value) -> Value:
    prelook, upsampler = w / "semantic_prelook", w / "semantic_upsampler"
    lookahead = kernel_size(prelook / "conv1") - 1
    x = embeddings.with_streaming_context(0, lookahead)
    ahead = conv(x, prelook / "conv1").apply("leaky_relu")
    tokens = x[:, : -lookahead or None] + _causal_conv(ahead, prelook / "conv2")

    # The upsampler repeats each token over its frames and then convolves. Multiplying by each of the
    # kernel's taps before repeating gives the same sums for a quarter of the work.
    hidden = linear(tokens, upsampler / "in_proj").apply("silu")
    kernel = (upsampler / "mix.conv").weight
    taps = [kernel[..., -1 - delay] for delay in range(kernel.shape[-1])]  # by how far back they look
    now, *earlier = (
        hidden.affine(tap).gather(alignment).with_streaming_context(delay, 0)[:, : -delay or None]
        for delay, tap in enumerate(taps)
    )
    mixed = (sum(earlier, now) + (upsampler / "mix.conv.bias").read()).apply("silu")

    # mu_proj(tokens + out_proj(mixed)), with the two maps folded into one of far fewer outputs.
    narrow, out = (w / "mu_proj").weight[..., 0], upsampler / "out_proj"
    folded = mixed.affine(narrow @ out.weight[..., 0], narrow @ (out / "bias").read())
    return linear(tokens, w / "mu_proj").gather(alignment) + folded


def input_network(w: Weights, config: ModelConfig) -> Network:
    """A noisy mel, and all that is known about its frames, to the stack's input.

    `prompt` is zero where `mask` is, and `speaker` is one step long.
    """
    mels = config.acoustic_mel_n_mels
    widths = {"noisy": mels, "prompt": mels, "content": config.acoustic_mu_dim, "speaker": config.acoustic_spk_dim}
    return Network("acoustic-input", partial(_input, config), w / "input_embed", widths | {"mask": 1})


def _input(
    config: ModelConfig, w: Weights, noisy: Value, prompt: Value, content: Value, speaker: Value, mask: Value
) -> Value:
    weight, split = (w / "proj").weight, -config.acoustic_spk_dim
    x = noisy.concat(prompt, content).affine(weight[:, :split]) + speaker.affine(weight[:, split:], (w / "proj").bias)
    x += mask * (w / "cond_mask_proj").weight[:, 0]
    position = _causal_conv(x, w / "pos.conv1", POSITION_GROUPS).apply("mish")
    return x + _causal_conv(position, w / "pos.conv2", POSITION_GROUPS).apply("mish")


def _causal_conv(x: Value, w: Weights, groups: int = 1) -> Value:
    return conv(x.with_streaming_context(kernel_size(w) - 1, 0), w, groups=groups)


def modulation_network(w: Weights, config: ModelConfig) -> Network:
    """Times from 0 to 1 to the stack's modulation, flattened to one step for each time."""
    return Network("modulation", partial(_modulation, config), w, {"times": 1})


def _modulation(config: ModelConfig, w: Weights, times: Value) -> Value:
    dim, half = config.acoustic_dit_dim, config.acoustic_time_embed_dim // 2
    angles = times * _TIME_SCALE * np.exp(np.arange(half, dtype=np.float32) * np.float32(-np.log(10_000) / (half - 1)))
    sinusoids = angles.apply("sin").concat(angles.apply("cos"))
    time = linear(linear(sinusoids, w / "time_mlp.0").apply("silu"), w / "time_mlp.2").apply("silu")

    def parts(w: Weights, count: int) -> list[Value]:
        joined = linear(time, w / "mod.1")
        return [joined[..., index * dim : (index + 1) * dim] for index in range(count)]

    vectors = []
    for index in range(config.acoustic_dit_depth):
        both = parts(w / "blocks" / index / "attn_norm", 6)
        for shift, scale, gate in (both[:3], both[3:]):
            vectors += [scale + 1.0, shift, gate]
    scale, shift = parts(w / "out_norm", 2)
    return vectors[0].concat(*vectors[1:], scale + 1.0, shift, shift)  # nothing reads the last one


def velocity_stack(w: Weights, config: ModelConfig) -> Stack:
    blocks = [
        Block(
            qkv=tuple(block / f"attn.to_{part}" for part in "qkv"),
            out=block / "attn.to_out.0",
            up=(block / "ff.0",),
            down=block / "ff.3",
        )
        for block in (w / "blocks" / index for index in range(config.acoustic_dit_depth))
    ]
    return Stack(
        "acoustic",
        blocks,
        heads=config.acoustic_dit_heads,
        kv_heads=config.acoustic_dit_heads,
        norm="layer",
        eps=1e-6,
        activation="gelu_tanh",
        causal=False,
        rope=Rope("halves"),
        adaptive=True,
        head=w / "out_proj",
    )
