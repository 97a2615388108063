"""The tensors that a config calls for, file by file."""

from alento.checkpoints.weights import MAX_REPEATS, Layout, layer, merge, repeat, under
from alento.families.sopro.config import Config, ModelConfig, SemanticConfig, SpeakerConfig, VocoderConfig

POSITION_GROUPS = 16
VOCODER_KERNEL = 7


def layouts(config: Config) -> dict[str, Layout]:
    return {
        "model": _language_model(config.model) | under("acoustic_head", _acoustic_head(config.model)),
        "semantic_encoder": _semantic_encoder(config.semantic),
        "speaker_encoder": _speaker_encoder(config.speaker),
        "vocoder": _vocoder(config.vocoder),
    }


def _mel(prefix: str, window: int, n_fft: int, mels: int) -> Layout:
    return under(prefix, {"spectrogram.window": (window,), "mel_scale.fb": (n_fft // 2 + 1, mels)})


def _language_model(c: ModelConfig) -> Layout:
    dim, head_dim = c.ar_model_dim, c.ar_model_dim // c.ar_heads
    hidden, vocabulary = round(c.ar_ffn_mult * dim), c.semantic_vocab_size + 2
    return merge(
        layer("cond_proj.0", c.cond_hidden_dim, c.cond_in_dim),
        layer("cond_proj.3", c.cond_hidden_dim, c.cond_hidden_dim),
        layer("text_tok_emb", c.text_vocab_size, dim, bias=False),
        layer("semantic_tok_emb", vocabulary, c.latent_dim, bias=False),
        layer("sem_in_proj", dim, c.latent_dim),
        under(
            "style_prefix",
            {"queries": (c.style_prefix_tokens, dim), "kv_norm.weight": (dim,), "out_norm.weight": (dim,)},
            {f"{name}_proj.weight": (dim, dim) for name in ("q", "k", "v", "out")},
        ),
        repeat(
            "ar_prior.temporal.layers",
            c.ar_blocks,
            {f"{branch}_{part}": (dim,) for branch in ("attn", "ffn") for part in ("norm.weight", "scale.scale")},
            {f"attn.{name}_norm.weight": (head_dim,) for name in "qk" if c.ar_qk_rms_norm},
            {f"attn.{name}_proj.weight": (dim, dim) for name in ("q", "out")},
            {f"attn.{name}_proj.weight": (c.ar_kv_heads * head_dim, dim) for name in "kv"},
            {f"ffn.{name}_proj.weight": (hidden, dim) for name in ("gate", "up")},
            {"ffn.down_proj.weight": (dim, hidden)},
        ),
        layer("ar_prior.out_norm", dim, bias=False),
        layer("ar_prior.token_head", vocabulary, dim),
    )


def _acoustic_head(c: ModelConfig) -> Layout:
    dim, latent, mels = c.acoustic_dit_dim, c.latent_dim, c.acoustic_mel_n_mels
    inner, hidden = c.acoustic_dit_heads * c.acoustic_dit_dim_head, round(c.acoustic_dit_ff_mult * dim)
    return merge(
        layer("semantic_token_emb", c.semantic_vocab_size, latent, bias=False),
        layer("semantic_prelook.conv1", latent, latent, c.acoustic_pre_lookahead_frames + 1),
        layer("semantic_prelook.conv2", latent, latent, 3),
        layer("semantic_upsampler.in_proj", latent, latent, 1),
        layer("semantic_upsampler.mix.conv", latent, latent, c.acoustic_upsampler_kernel_size),
        layer("semantic_upsampler.out_proj", latent, latent, 1),
        layer("mu_proj", c.acoustic_mu_dim, latent, 1),
        layer("time_mlp.0", dim, c.acoustic_time_embed_dim),
        layer("time_mlp.2", dim, dim),
        layer("spk_proj", c.acoustic_spk_dim, c.cond_hidden_dim),
        layer("input_embed.proj", dim, 2 * mels + c.acoustic_mu_dim + c.acoustic_spk_dim),
        layer("input_embed.cond_mask_proj", dim, 1, bias=False),
        *(layer(f"input_embed.pos.conv{n}", dim, dim // POSITION_GROUPS, c.acoustic_pos_kernel_size) for n in "12"),
        repeat(
            "blocks",
            c.acoustic_dit_depth,
            layer("attn_norm.mod.1", 6 * dim, dim),
            *(layer(f"attn.to_{name}", inner, dim) for name in "qkv"),
            layer("attn.to_out.0", dim, inner),
            layer("ff.0", hidden, dim),
            layer("ff.3", dim, hidden),
        ),
        layer("out_norm.mod.1", 2 * dim, dim),
        layer("out_proj", mels, dim),
    )


def _semantic_encoder(c: SemanticConfig) -> Layout:
    dim = c.d_model
    return merge(
        _mel("frontend.mel", c.n_fft, c.n_fft, c.n_mels),
        layer("conv1", dim, c.n_mels, 3),
        layer("conv2", dim, dim, 3),
        {"pos_emb": (c.max_positions, dim)},
        repeat(
            "layers",
            c.layers,
            layer("self_attn_layer_norm", dim),
            *(layer(f"self_attn.{name}_proj", dim, dim, bias=name != "k") for name in ("q", "k", "v", "out")),
            layer("final_layer_norm", dim),
            layer("fc1", c.ffn_dim, dim),
            layer("fc2", dim, c.ffn_dim),
        ),
        layer("final_norm", dim),
        layer("pre_head_norm", dim),
        layer("digit_head", sum(c.fsq_levels), dim),
    )


def _speaker_encoder(c: SpeakerConfig) -> Layout:
    layout = _mel("frontend.mel", c.win_length, c.n_fft, c.n_mels)
    layout |= layer("stem.0.conv", c.stem_channels, c.n_mels, 5) | layer("stem.1", c.stem_channels)
    width = c.stem_channels
    for stage, (channels, blocks) in enumerate(zip(c.stage_channels[:MAX_REPEATS], c.blocks_per_stage, strict=False)):
        layout |= under(f"transitions.{stage}", layer("conv", channels, width, 3), layer("norm", channels))
        width, squeezed = channels, max(8, channels // c.se_reduction)
        layout |= repeat(
            f"stages.{stage}",
            blocks,
            layer("norm1", width),
            layer("pw_in", 2 * width, width, 1),
            layer("dw.conv", width, 1, c.depthwise_kernel_size),
            layer("norm2", width),
            layer("se.net.1", squeezed, width, 1),
            layer("se.net.3", width, squeezed, 1),
            layer("pw_out", width, width, 1),
        )
    layout |= layer("fuse.0", width, sum(c.stage_channels), 1) | layer("fuse.1", width)
    layout |= layer("id_pool.attn.0", c.attn_hidden, width, 1) | layer("id_pool.attn.2", 1, c.attn_hidden, 1)
    for head, inputs, hidden, outputs in (
        ("id_head", 2 * width, c.id_head_hidden, c.id_emb_dim),
        ("style_head", 4 * width, c.style_head_hidden, c.style_emb_dim),
        ("style_ctrl_head", 4 * width, c.style_head_hidden, c.style_ctrl_dim),
    ):
        layout |= under(head, layer("0", hidden, inputs), layer("3", outputs, hidden))
    return layout


def _vocoder(c: VocoderConfig) -> Layout:
    return merge(
        _mel("feature_extractor.mel_spec", c.n_fft, c.n_fft, c.n_mels),
        layer("backbone.embed", c.dim, c.n_mels, VOCODER_KERNEL),
        layer("backbone.norm", c.dim),
        repeat(
            "backbone.convnext",
            c.num_layers,
            layer("dwconv", c.dim, 1, VOCODER_KERNEL),
            layer("norm", c.dim),
            layer("pwconv1", c.intermediate_dim, c.dim),
            layer("pwconv2", c.dim, c.intermediate_dim),
            {"gamma": (c.dim,)},
        ),
        layer("backbone.final_layer_norm", c.dim),
        layer("head.out", c.n_fft + 2, c.dim),
        {"head.istft.window": (c.n_fft,)},
    )
