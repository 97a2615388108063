"""MOSS-Audio-Tokenizer-Nano: transformer stages, with time folded or unfolded between them."""

import numpy as np

from alento.arrays import Floats, Ints
from alento.checkpoints.weights import Weights
from alento.engines.engine import Engine, Precision
from alento.families.vieneu import quantiser
from alento.families.vieneu.config import CodecConfig, Stage
from alento.nn.transformer import Block, Cache, Rope, Stack

_PROBE_FRAMES = 16


def encode(w: Weights, config: CodecConfig, engine: Engine, mono: Floats) -> Ints:
    """[frames, codebooks]. The last frame is filled with silence, for a partial one decodes as a blip."""
    x = np.repeat(np.pad(mono, (0, -len(mono) % config.frame_samples)), config.channels)[:, None]
    for module in config.encoder:
        if isinstance(module, Stage):
            x = engine.stack(_stack(w, module)).run(x)
        else:  # channel c of step t * p + j becomes channel c * p + j of step t
            x = x.reshape(-1, module, x.shape[1]).transpose(0, 2, 1).reshape(len(x) // module, -1)
    return quantiser.quantise(w / "quantizer", config.quantiser, x)


class Decoder:
    def __init__(self, w: Weights, config: CodecConfig, engine: Engine, precision: Precision) -> None:
        self.config = config
        self._entries = quantiser.codebooks(w / "quantizer", config.quantiser)
        self._latents = engine.network(quantiser.latent_network(w / "quantizer", config.quantiser))
        stages = [module for module in config.decoder if isinstance(module, Stage)]
        self._stacks = {stage: engine.stack(_stack(w, stage), precision) for stage in stages}

    def new_caches(self) -> dict[Stage, Cache]:
        return {stage: stack.new_cache() for stage, stack in self._stacks.items()}

    def decode(self, frames: Ints, caches: dict[Stage, Cache] | None = None) -> Floats:
        """From [frames, codebooks] to [time, channels]. With `caches`, the frames go on from those before."""
        entries = self._entries[np.arange(len(self._entries)), frames]
        x = self._latents.run(entries=entries.reshape(len(frames), -1))
        for module in self.config.decoder:
            if isinstance(module, Stage):
                x = self._stacks[module].run(x, caches[module] if caches else None)
            else:
                x = x.reshape(len(x), -1, module).transpose(0, 2, 1).reshape(len(x) * module, -1)
        return x.reshape(-1, self.config.channels)

    def probe(self) -> Floats:
        """Samples from fixed codes, for comparing precisions."""
        books, codes, _ = self._entries.shape
        return self.decode(np.random.default_rng(0).integers(codes, size=(_PROBE_FRAMES, books)))


def _stack(w: Weights, stage: Stage) -> Stack:
    w, config = w / stage.path, stage.config
    blocks = [
        Block(
            attention_norm=layer / "norm1",
            qkv=(layer / "self_attn.in_proj",),
            out=layer / "self_attn.out_proj",
            attention_scale=layer / "layer_scale_1.scale",
            ffn_norm=layer / "norm2",
            up=(layer / "ffn.0",),
            down=layer / "ffn.2",
            ffn_scale=layer / "layer_scale_2.scale",
        )
        for layer in (w / "transformer.layers" / index for index in range(config.num_layers))
    ]
    return Stack(
        f"codec-{stage.path}",
        blocks,
        heads=config.num_heads,
        kv_heads=config.num_heads,
        norm="layer",
        eps=1e-5,
        activation="gelu",
        causal=True,
        window=stage.window,
        rope=Rope("adjacent", config.max_period),
        entry=w / "input_proj",
        head=w / "output_proj",
    )
