"""From a recording to the tokens that the language model speaks in. The trunk is Whisper's encoder."""

import numpy as np

from alento.arrays import Floats, Ints
from alento.checkpoints.weights import Weights
from alento.engines.engine import Engine
from alento.families.sopro.checkpoint import Checkpoint
from alento.families.sopro.config import SemanticConfig
from alento.families.sopro.mel import semantic_bands, semantic_mel
from alento.nn.arrays import evaluate
from alento.nn.ops import Network, Value, conv, layer_norm, linear
from alento.nn.transformer import Block, Stack

CONTEXT_FRAMES = 2  # past the end, for the convolutions to look at


def encode_tokens(checkpoint: Checkpoint, engine: Engine, samples: Floats, count: int) -> Ints:
    """`count` tokens spread evenly over `samples`, which are at the encoder's rate."""
    w, config = checkpoint.semantic_encoder, checkpoint.config.semantic
    frames, steps = lengths_for(config, len(samples))
    mel = evaluate(lambda x: semantic_mel(semantic_bands(w, config, x)[:, :frames]), samples[:, None])
    x = engine.network(stem_network(w, config)).run(mel=mel)
    x = engine.stack(trunk_stack(w, config)).run(x[:steps] + (w / "pos_emb").read(slice(steps)))
    below, above, share = interpolation_points(steps, count)
    logits = engine.network(digit_network(w, config)).run(x=x[below] * (1 - share) + x[above] * share)
    digits = [part.argmax(axis=1) for part in np.split(logits, np.cumsum(config.fsq_levels)[:-1], axis=1)]
    return np.asarray(np.ravel_multi_index(digits, config.fsq_levels, order="F"))


def lengths_for(config: SemanticConfig, samples: int) -> tuple[int, int]:
    """How many mel frames the stem takes for so many samples, and how many of its steps the trunk takes."""
    frames = -(-samples // config.hop_length)
    return frames + CONTEXT_FRAMES, -(-frames // 2)


def interpolation_points(steps: int, count: int) -> tuple[Ints, Ints, Floats]:
    """For each of `count` tokens, the steps before and after its centre, and the later one's share, [count, 1]."""
    at = ((np.arange(count, dtype=np.float32) + 0.5) * (steps / count) - 0.5).clip(0, steps - 1)
    share, whole = np.modf(at[:, None])
    below = whole[:, 0].astype(np.int64)
    return below, np.minimum(below + 1, steps - 1), share


def stem_network(w: Weights, config: SemanticConfig) -> Network:
    return Network("semantic-stem", _stem, w, {"mel": config.n_mels})


def trunk_stack(w: Weights, config: SemanticConfig) -> Stack:
    return whisper_stack("semantic", w, config.layers, config.heads, final_norm=w / "final_norm")


def digit_network(w: Weights, config: SemanticConfig) -> Network:
    """The logits of each of a token's digits, side by side."""
    return Network("semantic-head", _digit_logits, w, {"x": config.d_model})


def whisper_stack(name: str, w: Weights, layers: int, heads: int, final_norm: Weights) -> Stack:
    blocks = [
        Block(
            attention_norm=layer / "self_attn_layer_norm",
            qkv=tuple(layer / f"self_attn.{part}_proj" for part in "qkv"),
            out=layer / "self_attn.out_proj",
            ffn_norm=layer / "final_layer_norm",
            up=(layer / "fc1",),
            down=layer / "fc2",
        )
        for layer in (w / "layers" / index for index in range(layers))
    ]
    return Stack(name, blocks, heads, heads, "layer", 1e-5, "gelu", causal=False, final_norm=final_norm)


def _stem(w: Weights, mel: Value) -> Value:
    x = conv(mel.pad(1, 1), w / "conv1").apply("gelu")
    return conv(x.pad(1, 1), w / "conv2", stride=2).apply("gelu")


def _digit_logits(w: Weights, x: Value) -> Value:
    return linear(layer_norm(x, w / "pre_head_norm"), w / "digit_head")
