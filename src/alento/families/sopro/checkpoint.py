"""A Sopro checkpoint, opened and checked."""

from dataclasses import dataclass
from pathlib import Path

from alento.checkpoints.identity import identify
from alento.checkpoints.safetensors import open_safetensors
from alento.checkpoints.weights import Weights
from alento.families.sopro.config import Config, load_config
from alento.families.sopro.layout import layouts

FILES = (
    "config.json",
    "tokenizer.model",
    "model.safetensors",
    "semantic_encoder.safetensors",
    "speaker_encoder.safetensors",
    "vocoder.safetensors",
)


@dataclass(frozen=True)
class Checkpoint:
    config: Config
    tokenizer: bytes
    identity: str
    model: Weights
    semantic_encoder: Weights
    speaker_encoder: Weights
    vocoder: Weights


def open_checkpoint(folder: Path) -> Checkpoint:
    config = load_config(folder / "config.json")
    weights = {}
    for name, layout in layouts(config).items():
        path = folder / f"{name}.safetensors"
        weights[name] = open_safetensors(path)
        weights[name].require(layout, str(path))
    identity = identify(folder / name for name in FILES)
    return Checkpoint(config, (folder / "tokenizer.model").read_bytes(), identity, **weights)
