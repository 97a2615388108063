"""From text to semantic tokens."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from alento.arrays import Floats, Ints
from alento.checkpoints.weights import Weights
from alento.engines.engine import Engine, Precision, scratch
from alento.engines.tokens import Draw, Vocabulary
from alento.errors import AlentoError
from alento.families.sopro.config import ModelConfig
from alento.nn.arrays import evaluate
from alento.nn.ops import Network, Value, linear, projection, rms_norm
from alento.nn.sampling import NO_TOKEN, Sampler, not_a_number
from alento.nn.transformer import Block, Rope, Stack

_EPS = 1e-6


@dataclass(eq=False)
class Decoding:
    """One sequence of semantic tokens as it is drawn: a row of the language model's batch."""

    prompt: Floats  # [time, ar_model_dim]
    sampler: Sampler
    rng: np.random.Generator
    shortest: int  # the end token can be draw number `shortest` at the soonest
    longest: int  # tokens
    tokens: list[int] = field(default_factory=list)  # without the end token
    finished: bool = False
    error: AlentoError | None = None
    cache: object = field(init=False)  # the engine's own, from the prefill to the last token

    def next_draw(self) -> Draw:
        return Draw(self.sampler, self.rng.random(), may_end=len(self.tokens) + 1 >= self.shortest)


class LanguageModel:
    def __init__(self, w: Weights, config: ModelConfig, engine: Engine, precision: Precision) -> None:
        self._w, self._config, self._engine = w, config, engine
        self.embeddings = engine.store.table("token-embeddings", self._project_embeddings)
        self.stack = engine.stack(language_stack(w, config), precision)
        self.decoder = engine.tokens(self.stack, Vocabulary(self.embeddings, config.end_token, config.start_token))

    def style(self, tokens: Ints) -> Floats:
        """[style_prefix_tokens, dim]: a summary of how the reference speaks, which opens every prompt."""
        return self._engine.network(style_network(self._w, self._config)).run(x=self.embeddings[tokens])

    def prompt(self, style: Floats, text_ids: list[int], context: Ints) -> Floats:
        return evaluate(
            partial(prompt_layout, self._w, self._config, self.embeddings), style, np.array(text_ids), context
        )

    def prefill(self, rows: Sequence[Decoding]) -> None:
        """Run each row's prompt, and draw its first token."""
        caches, tokens = self.decoder.prefill([row.prompt for row in rows], [row.next_draw() for row in rows])
        for row, cache in zip(rows, caches, strict=True):
            row.cache = cache
        self._record(rows, tokens)

    def step(self, rows: Sequence[Decoding]) -> None:
        """Draw the next token of each row."""
        caches, tokens = [row.cache for row in rows], [row.tokens[-1] for row in rows]
        self._record(rows, self.decoder.step(caches, tokens, [row.next_draw() for row in rows]))

    def _record(self, rows: Sequence[Decoding], tokens: list[int]) -> None:
        end = self._config.end_token
        for row, token in zip(rows, tokens, strict=True):
            if token == NO_TOKEN:
                row.error = not_a_number()
            elif token != end:
                row.tokens.append(token)
            if token in (NO_TOKEN, end) or len(row.tokens) == row.longest:
                row.finished = True
                del row.cache

    def _project_embeddings(self) -> Floats:
        """A token's embedding always goes through the same linear map, so the results are a table."""
        with scratch(self._engine) as once:
            return once.network(embedding_network(self._w)).run(x=(self._w / "semantic_tok_emb").weight)


def prompt_layout(
    w: Weights, config: ModelConfig, embeddings: Floats, style: Value, text: Value, context: Value
) -> Value:
    """What the stack reads before it draws a token: the style, the text, the speech just before, the start token.

    `text` and `context` are token ids. `embeddings` is the table that `embedding_network` gives for all speech tokens.
    """
    words, start = text[:, : config.max_text_len].embed(w / "text_tok_emb.weight"), config.start_token
    return style.concat(words, context.embed(embeddings), style.constant(embeddings[start : start + 1]), axis="time")


def embedding_network(w: Weights) -> Network:
    return projection("project", w / "sem_in_proj")


def language_stack(model: Weights, config: ModelConfig) -> Stack:
    w = model / "ar_prior"
    blocks = [
        Block(
            attention_norm=layer / "attn_norm",
            qkv=tuple(layer / f"attn.{part}_proj" for part in "qkv"),
            qk_norm=(layer / "attn.q_norm", layer / "attn.k_norm") if config.ar_qk_rms_norm else None,
            out=layer / "attn.out_proj",
            attention_scale=layer / "attn_scale.scale",
            ffn_norm=layer / "ffn_norm",
            up=(layer / "ffn.gate_proj", layer / "ffn.up_proj"),
            down=layer / "ffn.down_proj",
            ffn_scale=layer / "ffn_scale.scale",
        )
        for layer in (w / "temporal.layers" / index for index in range(config.ar_blocks))
    ]
    return Stack(
        "language",
        blocks,
        heads=config.ar_heads,
        kv_heads=config.ar_kv_heads,
        norm="rms",
        eps=_EPS,
        activation="swiglu",
        causal=True,
        rope=Rope("halves"),
        final_norm=w / "out_norm",
        head=w / "token_head",
    )


def style_network(w: Weights, config: ModelConfig) -> Network:
    return Network("style", partial(_style, config.ar_heads), w / "style_prefix", {"x": config.ar_model_dim})


def _style(heads: int, w: Weights, x: Value) -> Value:
    queries, x = x.constant((w / "queries").read()), rms_norm(x, w / "kv_norm", _EPS)
    attended = linear(queries, w / "q_proj").attend(linear(x, w / "k_proj"), linear(x, w / "v_proj"), heads)
    return rms_norm(queries + linear(attended, w / "out_proj"), w / "out_norm", _EPS)
