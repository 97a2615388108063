"""Checks the networks' sizes in a recipe. They use `config.json`'s own keys, and default to the published values."""

import math
from dataclasses import fields
from typing import TYPE_CHECKING, Any, TypeVar

from alento.checkpoints.config import section
from alento.checkpoints.weights import MAX_REPEATS
from alento.families.sopro.config import GenerationConfig, ModelConfig, SemanticConfig, SpeakerConfig, VocoderConfig
from alento.families.sopro.layout import POSITION_GROUPS

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Section = TypeVar("Section", bound="DataclassInstance")
Sizes = dict[str, Any]

_MAX_SIZE = 65_536

# The other keys describe the audio, or follow from another stage's result.
_KEYS: dict[type, str] = {
    ModelConfig: """latent_dim cond_hidden_dim style_prefix_tokens ar_model_dim ar_blocks ar_heads ar_kv_heads
        ar_ffn_mult acoustic_dit_dim acoustic_dit_depth acoustic_dit_heads acoustic_dit_dim_head acoustic_dit_ff_mult
        acoustic_time_embed_dim acoustic_spk_dim acoustic_pos_kernel_size""",
    SemanticConfig: "d_model layers heads ffn_dim fsq_levels",
    SpeakerConfig: """stem_channels stage_channels blocks_per_stage attn_hidden id_head_hidden id_emb_dim
        style_head_hidden style_emb_dim style_ctrl_dim""",
    VocoderConfig: "dim intermediate_dim num_layers",
    GenerationConfig: "temperature top_p top_k max_seconds max_segment_chars ref_seconds style_tokens prompt_tokens",
}
_LIMITS = dict.fromkeys(["ar_blocks", "acoustic_dit_depth", "layers", "num_layers", "blocks_per_stage"], MAX_REPEATS)
_LIMITS |= {"temperature": 10, "top_p": 1, "max_seconds": 120, "max_segment_chars": 2000, "ref_seconds": 20}


def size_keys(kind: type) -> list[str]:
    return _KEYS[kind].split()


def check_keys(kind: "type[DataclassInstance]", sizes: Sizes) -> Sizes:
    defaults = {field.name: field.default for field in fields(kind) if field.name in size_keys(kind)}
    for key, value in sizes.items():
        if key not in defaults:
            raise ValueError(f"there is no key {key}; the keys are {', '.join(defaults)}")
        is_list, is_float = isinstance(defaults[key], tuple), isinstance(defaults[key], float)
        numbers, limit = value if isinstance(value, list) else [value], _LIMITS.get(key, _MAX_SIZE)
        fits = [type(number) in (int, float if is_float else int) and 0 < number <= limit for number in numbers]
        if isinstance(value, list) != is_list or not (fits and all(fits)):
            wanted = "a list of whole numbers" if is_list else "a number" if is_float else "a whole number"
            raise ValueError(f"{key} must be {wanted} above 0 and up to {limit}, not {value!r}")
    return sizes


def check_model(sizes: Sizes) -> Sizes:
    config = _read(ModelConfig, sizes)
    _require_multiple(config, "ar_model_dim", 2 * config.ar_heads, "twice ar_heads")
    _require_multiple(config, "ar_heads", config.ar_kv_heads or 1, "ar_kv_heads")
    _require_multiple(config, "acoustic_dit_dim", POSITION_GROUPS)
    _require_multiple(config, "acoustic_dit_dim_head", 2)
    _require_multiple(config, "acoustic_time_embed_dim", 4)
    return sizes


def check_semantic_encoder(sizes: Sizes) -> Sizes:
    config = _read(SemanticConfig, sizes)
    _require_multiple(config, "d_model", 2 * config.heads, "twice heads")
    if min(config.fsq_levels) < 2 or math.prod(config.fsq_levels) > _MAX_SIZE:
        raise ValueError(f"fsq_levels must each be 2 or more, and multiply to at most {_MAX_SIZE}")
    return sizes


def check_speaker_encoder(sizes: Sizes) -> Sizes:
    config = _read(SpeakerConfig, sizes)
    if len(config.stage_channels) != len(config.blocks_per_stage):
        raise ValueError("stage_channels and blocks_per_stage must be lists of the same length")
    return sizes


def check_vocoder(sizes: Sizes) -> Sizes:
    return check_keys(VocoderConfig, sizes)


def _read(kind: type[Section], sizes: Sizes) -> Section:
    return section(kind, check_keys(kind, sizes))


def _require_multiple(config: object, key: str, factor: int, name: str | None = None) -> None:
    if (value := getattr(config, key)) % factor:
        raise ValueError(f"{key} must be a multiple of {f'{name}, {factor}' if name else factor}; it is {value}")
