"""From phonemes to frames of codes: a Qwen3 backbone, and a small decoder that runs down each frame."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from alento.arrays import Floats, Ints
from alento.checkpoints.weights import Weights
from alento.engines.engine import Engine, Precision
from alento.engines.frames import FrameInput, FrameModel
from alento.errors import AlentoError
from alento.families.vieneu.config import ModelConfig
from alento.nn.ops import Network, Value, layer_norm, linear
from alento.nn.sampling import Sampler, not_a_number
from alento.nn.transformer import Block, Cache, Rope, Stack


@dataclass(frozen=True)
class Repetition:
    penalty: float
    window: int  # frames that each codebook remembers; 0: all


@dataclass(eq=False)
class Decoding:
    """One sequence of frames as it is drawn: a row of the language model's batch."""

    phoneme_ids: list[int]
    embedding: Floats  # the speaker's
    reference: Ints | None  # [frames, codebooks] of the speaker's recording
    sampler: Sampler
    repetition: Repetition
    rng: np.random.Generator
    longest: int  # frames
    frames: list[Ints] = field(default_factory=list)  # each [codebooks]
    ended: bool = False  # the model marked the latest frame as its last
    error: AlentoError | None = None
    # These are set by the prefill.
    cache: Cache = field(init=False)
    anchor: Floats = field(init=False)  # [1, hidden_size]
    drawn_at: Ints = field(init=False)  # [codebooks, codes]: the frame in which each code was last drawn, or -1

    @property
    def finished(self) -> bool:
        return self.ended or len(self.frames) == self.longest or self.error is not None

    def penalties(self) -> Floats:
        oldest = max(0, len(self.frames) - self.repetition.window) if self.repetition.window else 0
        return np.where(self.drawn_at >= oldest, np.float32(self.repetition.penalty), np.float32(1))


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

    def prefill(self, rows: Sequence[Decoding]) -> None:
        """Run each row's prompt, and draw its first frame."""
        for row in rows:
            row.cache, row.anchor = self.frames.new_cache(), self._anchor.run(x=row.embedding[None])
            row.drawn_at = np.full((self._config.n_vq, self._config.audio_vocab_size), -1, np.int16)
        self._draw(rows, [self._prompt(row) for row in rows])

    def step(self, rows: Sequence[Decoding]) -> None:
        """Draw the next frame of each row."""
        slot = self._config.speech_generation_start_token_id
        self._draw(rows, [self._embed(slot, row.frames[-1][None]) for row in rows])

    def _prompt(self, row: Decoding) -> Floats:
        c = self._config
        ids = [c.default_style_token_id, c.text_prompt_start_token_id, *row.phoneme_ids, c.text_prompt_end_token_id]
        if row.reference is None:
            return self._text[ids]
        return np.concatenate([self._text[ids], self._embed(c.audio_ref_slot_token_id, row.reference)])

    def _draw(self, rows: Sequence[Decoding], xs: list[Floats]) -> None:
        books = self._config.n_vq
        inputs = [
            FrameInput(x + row.anchor, row.cache, row.sampler, row.penalties(), row.rng.random(books))
            for row, x in zip(rows, xs, strict=True)
        ]
        for row, frame in zip(rows, self.frames.decode(inputs), strict=True):
            if frame is None:
                row.error = not_a_number()
            else:
                row.drawn_at[np.arange(books), frame.codes] = len(row.frames)
                row.frames.append(frame.codes)
                row.ended = frame.mark == self._config.speech_generation_end_token_id
            if row.finished:
                del row.cache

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
