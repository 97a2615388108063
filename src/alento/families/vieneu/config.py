"""The configs of VieNeu and of its codec, under their own keys. The defaults are the published values."""

from dataclasses import dataclass
from typing import Any

from alento.checkpoints.bundle import SideFile
from alento.checkpoints.config import read_config, section
from alento.checkpoints.weights import MAX_REPEATS
from alento.errors import ModelError


@dataclass(frozen=True)
class ModelConfig:
    hidden_size: int = 768
    num_hidden_layers: int = 12
    num_attention_heads: int = 12
    num_key_value_heads: int = 4
    head_dim: int = 64
    intermediate_size: int = 3072
    rope_theta: float = 10_000.0
    rms_norm_eps: float = 1e-6
    local_num_hidden_layers: int = 1
    local_num_attention_heads: int = 8
    local_intermediate_size: int = 2048
    n_vq: int = 16
    audio_vocab_size: int = 1024
    text_vocab_size: int = 419
    speaker_embedding_dim: int = 192
    default_style_token_id: int = 16
    text_prompt_start_token_id: int = 3
    text_prompt_end_token_id: int = 4
    speech_generation_start_token_id: int = 5
    speech_generation_end_token_id: int = 6
    audio_ref_slot_token_id: int = 7


@dataclass(frozen=True)
class StageConfig:
    input_dimension: int = 0
    output_dimension: int = 0
    d_model: int = 256
    num_heads: int = 4
    num_layers: int = 2
    dim_feedforward: int = 1024
    max_period: float = 10_000.0
    context_duration: float = 10.0  # seconds


@dataclass(frozen=True)
class Stage:
    config: StageConfig
    path: str  # of its tensors
    window: int  # steps that attention sees


@dataclass(frozen=True)
class QuantiserConfig:
    input_dim: int = 768
    output_dim: int = 768
    rvq_dim: int = 512
    codebook_dim: int = 8
    codebook_size: int = 1024
    num_quantizers: int = 16


@dataclass(frozen=True)
class CodecConfig:
    sample_rate: int
    channels: int
    frame_samples: int  # in each channel
    encoder: tuple[Stage | int, ...]  # a number folds that many steps into one
    decoder: tuple[Stage | int, ...]  # a number unfolds a step into that many
    quantiser: QuantiserConfig


def load_model_config(path: SideFile) -> ModelConfig:
    return section(ModelConfig, read_config(path))


def load_codec_config(path: SideFile) -> CodecConfig:
    raw = read_config(path)
    try:
        rate, channels, frame_samples = raw["sampling_rate"], raw["number_channels"], raw["downsample_rate"]
        encoder = _modules("encoder", raw["encoder_kwargs"], rate * channels)  # the channels are interleaved
        decoder = _modules("decoder", raw["decoder_kwargs"], rate / frame_samples)
        quantiser = section(QuantiserConfig, raw["quantizer_kwargs"])
    except (KeyError, TypeError) as error:
        raise ModelError(f"{path} is not the codec's config ({error!r}); download the model again") from error
    return CodecConfig(rate, channels, frame_samples, encoder, decoder, quantiser)


def _modules(side: str, entries: list[dict[str, Any]], steps_per_second: float) -> tuple[Stage | int, ...]:
    modules: list[Stage | int] = []
    for index, entry in enumerate(entries[:MAX_REPEATS]):
        if patch := entry.get("patch_size"):
            steps_per_second = steps_per_second / patch if side == "encoder" else steps_per_second * patch
            modules.append(patch)
        else:
            config = section(StageConfig, entry)
            modules.append(Stage(config, f"{side}.{index}", round(config.context_duration * steps_per_second)))
    return tuple(modules)
