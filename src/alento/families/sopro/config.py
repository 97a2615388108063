"""Sopro's `config.json`, under its own keys. The defaults are for keys that published files leave out."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from alento.checkpoints.bundle import SideFile
from alento.checkpoints.config import read_config, section
from alento.errors import ModelError

_LAUNCH_VOCODER_BLOCKS = 14
_LAUNCH_BAND_LIMIT_HZ = 10_900.0


@dataclass(frozen=True)
class ModelConfig:
    latent_dim: int = 1280
    semantic_vocab_size: int = 4375
    text_vocab_size: int = 8192
    max_text_len: int = 2048
    cond_in_dim: int = 328
    cond_hidden_dim: int = 512
    style_prefix_tokens: int = 8
    ar_model_dim: int = 512
    ar_blocks: int = 12
    ar_heads: int = 8
    ar_kv_heads: int = 0  # 0: as many as ar_heads
    ar_ffn_mult: float = 4.0
    ar_qk_rms_norm: bool = True
    acoustic_dit_dim: int = 512
    acoustic_dit_depth: int = 8
    acoustic_dit_heads: int = 8
    acoustic_dit_dim_head: int = 64
    acoustic_dit_ff_mult: float = 2.0
    acoustic_time_embed_dim: int = 256
    acoustic_sway_sampling_coef: float = -1.0
    acoustic_sigma_min: float = 1e-6
    acoustic_mu_dim: int = 0  # 0: as many as acoustic_mel_n_mels
    acoustic_spk_dim: int = 80
    acoustic_pre_lookahead_frames: int = 3  # counted in tokens, despite its name
    acoustic_upsampler_kernel_size: int = 3
    acoustic_pos_kernel_size: int = 31
    acoustic_num_left_chunks: int = -1  # negative: all
    acoustic_mel_n_mels: int = 100
    acoustic_mel_hop_length: int = 256
    acoustic_mel_mean: tuple[float, ...] = ()
    acoustic_mel_std: tuple[float, ...] = ()

    @property
    def start_token(self) -> int:
        return self.semantic_vocab_size

    @property
    def end_token(self) -> int:
        return self.semantic_vocab_size + 1


@dataclass(frozen=True)
class SemanticConfig:
    sample_rate: int = 16_000
    n_fft: int = 400
    hop_length: int = 160
    n_mels: int = 80
    d_model: int = 512
    layers: int = 6
    heads: int = 8
    ffn_dim: int = 2048
    max_positions: int = 1500
    fsq_levels: tuple[int, ...] = (7, 5, 5, 5, 5)
    token_samples_24k: int = 1024


@dataclass(frozen=True)
class SpeakerConfig:
    sample_rate: int = 16_000
    n_fft: int = 1024
    win_length: int = 400
    hop_length: int = 160
    n_mels: int = 80
    mel_log_floor: float = 1e-5
    stem_channels: int = 128
    stage_channels: tuple[int, ...] = (160, 192, 224)
    blocks_per_stage: tuple[int, ...] = (4, 4, 4)
    dilation_cycle: tuple[int, ...] = (1, 2, 4, 8)
    depthwise_kernel_size: int = 5
    se_reduction: int = 8
    attn_hidden: int = 128
    id_head_hidden: int = 256
    id_emb_dim: int = 192
    style_head_hidden: int = 256
    style_emb_dim: int = 128
    style_ctrl_dim: int = 8


@dataclass(frozen=True)
class VocoderConfig:
    n_fft: int = 1024
    hop_length: int = 256
    n_mels: int = 100
    dim: int = 512
    intermediate_dim: int = 1536
    num_layers: int = 8
    max_magnitude: float = 100.0
    causal: bool = True
    lookahead_frames: int = 3
    block_lookaheads: tuple[int, ...] = (3,) * 8
    band_limit_hz: float = 0.0  # 0 or less: none


@dataclass(frozen=True)
class GenerationConfig:
    temperature: float = 0.8
    top_p: float = 0.9
    top_k: int = 25
    steps: int = 2
    max_seconds: float = 30.0
    min_seconds: float = 0.4
    max_segment_chars: int = 300
    ref_seconds: float = 15.0
    style_tokens: int = 160
    prompt_tokens: int = 120
    stream_chunk_frames: int = 64


@dataclass(frozen=True)
class Config:
    sample_rate: int
    model: ModelConfig
    semantic: SemanticConfig
    speaker: SpeakerConfig
    vocoder: VocoderConfig
    generation: GenerationConfig

    @property
    def token_samples(self) -> int:
        return self.semantic.token_samples_24k

    @property
    def frames_per_token(self) -> int:
        return self.token_samples // self.model.acoustic_mel_hop_length


def load_config(path: SideFile) -> Config:
    return parse_config(read_config(path), str(path))


def parse_config(raw: Mapping[str, Any], path: str) -> Config:
    model = section(ModelConfig, raw.get("model"))
    mels = model.acoustic_mel_n_mels
    if not len(model.acoustic_mel_mean) == len(model.acoustic_mel_std) == mels:
        raise ModelError(f"{path} needs {mels} values in acoustic_mel_mean and _std; download the model again")
    vocoder = raw.get("vocoder") or {}
    if not vocoder.get("causal", vocoder.get("num_layers") != _LAUNCH_VOCODER_BLOCKS):
        # The launch checkpoint's config leans on the defaults of its day.
        vocoder = {"causal": False, "band_limit_hz": _LAUNCH_BAND_LIMIT_HZ, **vocoder}
    elif not vocoder.get("block_lookaheads", True):  # present but empty means none, and absent the default
        vocoder = {**vocoder, "block_lookaheads": [0] * section(VocoderConfig, vocoder).num_layers}
    return Config(
        raw.get("sample_rate", 24_000),
        replace(model, ar_kv_heads=model.ar_kv_heads or model.ar_heads, acoustic_mu_dim=model.acoustic_mu_dim or mels),
        section(SemanticConfig, raw.get("semantic_encoder")),
        section(SpeakerConfig, raw.get("speaker_encoder")),
        section(VocoderConfig, vocoder),
        section(GenerationConfig, raw.get("generation")),
    )
