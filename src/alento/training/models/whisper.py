"""Whisper's encoder as a semantic encoder. The two have the same layers, and nearly the same names for them."""

from dataclasses import replace

import torch

from alento.arrays import Floats
from alento.engines.torch.parameters import download
from alento.errors import InputError
from alento.evaluation.scorers import loading
from alento.families.sopro.config import Config
from alento.families.sopro.layout import layouts
from alento.training.recipes.schema import SpeechTokenizer

_RENAMED = {
    "embed_positions.weight": "pos_emb",
    "layer_norm.weight": "final_norm.weight",
    "layer_norm.bias": "final_norm.bias",
}


def whisper_encoder(settings: SpeechTokenizer, config: Config) -> tuple[Config, dict[str, Floats]]:
    """Return `config` with the sizes of Whisper's encoder, and its weights up to the final norm."""
    with loading(settings.whisper, "speech_tokenizer.whisper") as transformers:
        whisper = transformers.WhisperModel.from_pretrained(settings.whisper, dtype=torch.float32)
    own = whisper.config
    if (layers := settings.whisper_layers or own.encoder_layers) > own.encoder_layers:
        raise InputError(f"speech_tokenizer.whisper_layers: {settings.whisper} has only {own.encoder_layers}; lower it")
    sizes = {"n_mels": own.num_mel_bins, "d_model": own.d_model, "ffn_dim": own.encoder_ffn_dim}
    config = replace(
        config, semantic=replace(config.semantic, layers=layers, heads=own.encoder_attention_heads, **sizes)
    )
    tensors = {_RENAMED.get(name, name): tensor for name, tensor in whisper.encoder.state_dict().items()}
    return config, {name: download(tensors[name]) for name in layouts(config)["semantic_encoder"] if name in tensors}
