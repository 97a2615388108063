"""From phonemes to frames of codes: a Qwen3 backbone, and a small decoder that runs down each frame."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from alento.arrays import Floats, Ints
from alento.checkpoints.weights import Weights
from alento.engines.engine import Engine, Precision
from alento.engines.frames import FrameModel
from alento.engines.sampling import Sampler
from alento.engines.stack import Block, Rope, Stack
from alento.engines.vocabulary import Network, Value, layer_norm, linear
from alento.families.vieneu.config import ModelConfig


@dataclass(frozen=True)
class Repetition:
    penalty: float
    window: int  # frames that each codebook remembers; 0: all


class LanguageModel:
    def __init__(self, w: Weights, config: ModelConfig, engine: Engine, precision: Precision) -> None:
        self._config, self._text = config, (w / "text_embeddings").weight
        tables = [w / "audio_embeddings" / book for book in range(config.n_vq)]
        self._codes = engine.store.table("code-embeddings", lambda: np.stack([table.weight for table in tables]))
        self._anchor = engine.network(Network("anchor", _anchor, w, {"x": config.speaker_embedding_dim}))
        model = FrameModel(
            "frames",
            _backbone(w / "semantic_backbone", config),
            _depth(w / "acoustic_decoder", config),
            slots=(w / "acoustic_decoder.slot_pos_emb").weight,
            opening=self._text[config.speech_generation_start_token_id],
            embeddings=self._codes,
            heads=[w / "text_embeddings", *tables],
        )
        self.frames = engine.frames(model, precision)

    def generate(
        self,
        phoneme_ids: list[int],
        embedding: Floats,
        reference: Ints | None,
        sampler: Sampler,
        repetition: Repetition,
        rng: np.random.Generator,
    ) -> Iterator[tuple[Ints, bool]]:
        """Frames, and whether each is the last. The caller sets the limit, by not asking for more."""
        c, anchor = self._config, self._anchor.run(x=embedding[None])
        x = self._text[
            [c.default_style_token_id, c.text_prompt_start_token_id, *phoneme_ids, c.text_prompt_end_token_id]
        ]
        if reference is not None:
            x = np.concatenate([x, self._embed(c.audio_ref_slot_token_id, reference)])
        cache, count, ended = self.frames.new_cache(), 0, False
        drawn_at = np.full((c.n_vq, c.audio_vocab_size), -1)  # the frame in which each code was last drawn
        while not ended:
            recent = drawn_at >= (max(0, count - repetition.window) if repetition.window else 0)
            penalties = np.where(recent, np.float32(repetition.penalty), np.float32(1))
            frame = self.frames.frame(x + anchor, cache, sampler, penalties, rng.random(c.n_vq))
            ended = frame.mark == c.speech_generation_end_token_id
            yield frame.codes, ended
            drawn_at[np.arange(c.n_vq), frame.codes] = count
            x, count = self._embed(c.speech_generation_start_token_id, frame.codes[None]), count + 1

    def _embed(self, text_id: int, codes: Ints) -> Floats:
        rows: Floats = self._text[text_id] + self._codes[np.arange(self._config.n_vq), codes].sum(axis=1)
        return rows


def _anchor(w: Weights, x: Value) -> Value:
    """The speaker's embedding, as it is added to every row."""
    return layer_norm(linear(x, w / "xvec_proj.0"), w / "xvec_proj.1")


def _backbone(w: Weights, config: ModelConfig) -> Stack:
    blocks = [
        Block(
            attention_norm=layer / "input_layernorm",
            qkv=tuple(layer / f"self_attn.{part}_proj" for part in "qkv"),
            qk_norm=(layer / "self_attn.q_norm", layer / "self_attn.k_norm"),
            out=layer / "self_attn.o_proj",
            ffn_norm=layer / "post_attention_layernorm",
            up=(layer / "mlp.gate_proj", layer / "mlp.up_proj"),
            down=layer / "mlp.down_proj",
        )
        for layer in (w / "layers" / index for index in range(config.num_hidden_layers))
    ]
    return Stack(
        "backbone",
        blocks,
        heads=config.num_attention_heads,
        kv_heads=config.num_key_value_heads,
        norm="rms",
        eps=config.rms_norm_eps,
        activation="swiglu",
        causal=True,
        rope=Rope("halves", config.rope_theta),
        final_norm=w / "norm",
    )


def _depth(w: Weights, config: ModelConfig) -> Stack:
    blocks = [
        Block(
            attention_norm=layer / "norm1",
            qkv=(layer / "attn.qkv",),
            qk_norm=(layer / "attn.q_norm", layer / "attn.k_norm"),
            out=layer / "attn.o_proj",
            ffn_norm=layer / "norm2",
            up=(layer / "ff_gate", layer / "ff_up"),
            down=layer / "ff_down",
        )
        for layer in (w / "layers" / index for index in range(config.local_num_hidden_layers))
    ]
    heads, eps = config.local_num_attention_heads, config.rms_norm_eps
    return Stack("depth", blocks, heads, heads, "rms", eps, "swiglu", causal=True, final_norm=w / "norm")
