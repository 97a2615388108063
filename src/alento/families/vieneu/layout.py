"""The tensors that the configs call for."""

from alento.checkpoints.weights import Layout, layer, merge, repeat, under
from alento.families.vieneu.config import CodecConfig, ModelConfig, Stage, StageConfig


def _unbiased(shapes: Layout) -> Layout:
    return {f"{name}.weight": shape for name, shape in shapes.items()}


def model_layout(c: ModelConfig) -> Layout:
    dim, queries, keys = c.hidden_size, c.num_attention_heads * c.head_dim, c.num_key_value_heads * c.head_dim
    backbone = {
        "input_layernorm": (dim,),
        "self_attn.q_proj": (queries, dim),
        **{f"self_attn.{name}_proj": (keys, dim) for name in "kv"},
        **{f"self_attn.{name}_norm": (c.head_dim,) for name in "qk"},
        "self_attn.o_proj": (dim, queries),
        "post_attention_layernorm": (dim,),
        **{f"mlp.{name}_proj": (c.intermediate_size, dim) for name in ("gate", "up")},
        "mlp.down_proj": (dim, c.intermediate_size),
    }
    depth = {
        "norm1": (dim,),
        "attn.qkv": (3 * dim, dim),
        **{f"attn.{name}_norm": (dim // c.local_num_attention_heads,) for name in "qk"},
        "attn.o_proj": (dim, dim),
        "norm2": (dim,),
        **{f"ff_{name}": (c.local_intermediate_size, dim) for name in ("gate", "up")},
        "ff_down": (dim, c.local_intermediate_size),
    }
    return merge(
        {"text_embeddings.weight": (c.text_vocab_size, dim)},
        repeat("audio_embeddings", c.n_vq, {"weight": (c.audio_vocab_size, dim)}),
        layer("xvec_proj.0", dim, c.speaker_embedding_dim),
        layer("xvec_proj.1", dim),
        repeat("semantic_backbone.layers", c.num_hidden_layers, _unbiased(backbone)),
        repeat("acoustic_decoder.layers", c.local_num_hidden_layers, _unbiased(depth)),
        _unbiased({"semantic_backbone.norm": (dim,), "acoustic_decoder.norm": (dim,)}),
        _unbiased({"acoustic_decoder.slot_pos_emb": (c.n_vq + 1, dim)}),
    )


def codec_layout(config: CodecConfig) -> Layout:
    c = config.quantiser
    stages = [module for module in config.encoder + config.decoder if isinstance(module, Stage)]
    return merge(
        *(under(stage.path, _stage(stage.config)) for stage in stages),
        _weight_normed("quantizer.input_proj", c.rvq_dim, c.input_dim),
        _weight_normed("quantizer.output_proj", c.output_dim, c.rvq_dim),
        repeat(
            "quantizer.quantizers",
            c.num_quantizers,
            _weight_normed("in_proj", c.codebook_dim, c.rvq_dim),
            _weight_normed("out_proj", c.rvq_dim, c.codebook_dim),
            {"codebook.weight": (c.codebook_size, c.codebook_dim)},
        ),
    )


def _stage(c: StageConfig) -> Layout:
    dim, hidden = c.d_model, c.dim_feedforward
    return merge(
        _unbiased({"input_proj": (dim, c.input_dimension), "output_proj": (c.output_dimension, dim)}),
        repeat(
            "transformer.layers",
            c.num_layers,
            *(layer(f"norm{n}", dim) | {f"layer_scale_{n}.scale": (dim,)} for n in "12"),
            _unbiased({"self_attn.in_proj": (3 * dim, dim), "self_attn.out_proj": (dim, dim)}),
            _unbiased({"ffn.0": (hidden, dim), "ffn.2": (dim, hidden)}),
        ),
    )


def _weight_normed(name: str, outputs: int, inputs: int) -> Layout:
    parts: Layout = {"original0": (outputs, 1, 1), "original1": (outputs, inputs, 1)}
    return under(name, {"bias": (outputs,)}, under("parametrizations.weight", parts))
