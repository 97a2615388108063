"""From text to semantic tokens."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from alento.arrays import Floats, Ints
from alento.checkpoints.weights import Weights
from alento.engines.engine import Engine, Precision, scratch
from alento.engines.sampling import Sampler
from alento.engines.stack import Block, Rope, Stack
from alento.engines.vocabulary import Network, Value, linear, projection, rms_norm
from alento.families.sopro.config import ModelConfig

_EPS = 1e-6


class LanguageModel:
    def __init__(self, w: Weights, config: ModelConfig, engine: Engine, precision: Precision) -> None:
        self._w, self._config, self._engine = w, config, engine
        self.embeddings = engine.store.table("token-embeddings", self._project_embeddings)
        self.stack = engine.stack(language_stack(w, config), precision)

    def style(self, tokens: Ints) -> Floats:
        """[style_prefix_tokens, dim]: a summary of how the reference speaks, which opens every prompt."""
        network = self._engine.network(style_network(self._w, self._config))
        return network.run(queries=(self._w / "style_prefix.queries").read(), x=self.embeddings[tokens])

    def prompt(self, style: Floats, text_ids: list[int], context: Ints) -> Floats:
        """`context` is the speech that comes just before."""
        text = (self._w / "text_tok_emb.weight").read(np.array(text_ids[: self._config.max_text_len]))
        return np.concatenate([style, text, self.embeddings[[*context, self._config.start_token]]])

    def generate(
        self, prompt: Floats, sampler: Sampler, rng: np.random.Generator, shortest: int, longest: int
    ) -> Iterator[int]:
        """Up to `longest` tokens. The end token, which is not yielded, can be draw number `shortest` at the soonest."""
        cache, x = self.stack.new_cache(), prompt
        for draw in range(1, longest + 1):
            (logits,) = self.stack.run(x, cache, keep=1)
            logits[self._config.start_token] = -np.inf
            if draw < shortest:
                logits[self._config.end_token] = -np.inf
            token = sampler.pick(logits, rng.random())
            if token == self._config.end_token:
                return
            yield token
            x = self.embeddings[token : token + 1]

    def _project_embeddings(self) -> Floats:
        """A token's embedding always goes through the same linear map, so the results are a table."""
        with scratch(self._engine) as once:
            return once.network(embedding_network(self._w)).run(x=(self._w / "semantic_tok_emb").weight)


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
    dim = config.ar_model_dim
    return Network("style", partial(_style, config.ar_heads), w / "style_prefix", {"queries": dim, "x": dim})


def _style(heads: int, w: Weights, queries: Value, x: Value) -> Value:
    x = rms_norm(x, w / "kv_norm", _EPS)
    attended = linear(queries, w / "q_proj").attend(linear(x, w / "k_proj"), linear(x, w / "v_proj"), heads)
    return rms_norm(queries + linear(attended, w / "out_proj"), w / "out_norm", _EPS)
