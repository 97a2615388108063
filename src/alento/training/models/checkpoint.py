"""A checkpoint as it passes from stage to stage, in the published layout. Early on, it lacks some of its files."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import safetensors.numpy

from alento.checkpoints.config import read_config
from alento.checkpoints.safetensors import open_safetensors
from alento.checkpoints.weights import Weights
from alento.errors import InputError
from alento.families import sopro
from alento.families.sopro.checkpoint import RECIPE, open_checkpoint
from alento.families.sopro.config import Config, ModelConfig, parse_config
from alento.files import atomic_write
from alento.synthesis.loading import locate
from alento.training.recipes.sizes import size_keys

_CONFIG, _TOKENIZER = RECIPE.files["config"], RECIPE.files["tokenizer"]
_PUBLISHED_SWAY = 1.0  # two solver steps then start at the times 0 and 0.71


@dataclass(frozen=True)
class PartialCheckpoint:
    sections: Mapping[str, Any]  # the contents of config.json
    tokenizer: bytes = b""
    weights: Mapping[str, Weights] = field(default_factory=dict)  # by the name of their file

    @classmethod
    def empty(cls) -> Self:
        """Its mels are not normalised yet."""
        mels = ModelConfig.acoustic_mel_n_mels
        model = {"acoustic_mel_mean": [0.0] * mels, "acoustic_mel_std": [1.0] * mels}
        return cls({"sample_rate": 24_000, "model": model | {"acoustic_sway_sampling_coef": _PUBLISHED_SWAY}})

    @classmethod
    def of_model(cls, name: str) -> Self:
        """`name` is anything that `alento.load` takes."""
        package, source = locate(name)
        if package is not sopro:
            raise InputError(f"{name} is not a Sopro model, and only those can be trained; choose another")
        opened = open_checkpoint(source)
        weights = {part: getattr(opened, part) for part in RECIPE.namespaces}
        return cls(read_config(opened.bundle.file(_CONFIG)), opened.tokenizer, weights)

    @classmethod
    def read(cls, folder: Path) -> Self:
        weights = {path.stem: open_safetensors(path) for path in folder.glob("*.safetensors")}
        return cls(read_config(folder / _CONFIG), (folder / _TOKENIZER).read_bytes(), weights)

    @cached_property
    def config(self) -> Config:
        return parse_config(self.sections, _CONFIG)

    @property
    def guidance(self) -> float:
        """The classifier-free guidance that the acoustic head needs. 1 is none, which is how synthesis runs it."""
        return float(self.sections.get("training", {}).get("guidance", 1.0))

    def with_keys(self, section: str, keys: Mapping[str, Any]) -> Self:
        return self.with_section(section, {**(self.sections.get(section) or {}), **keys})

    def with_section(self, section: str, keys: Mapping[str, Any]) -> Self:
        return replace(self, sections={**self.sections, section: dict(keys)})

    def with_weights(self, part: str, weights: Weights) -> Self:
        return replace(self, weights={**self.weights, part: weights})

    def with_model_sizes(self, sizes: Mapping[str, Any]) -> Self:
        """The sizes that are not given are the published ones, whatever they were before."""
        kept = {key: value for key, value in self.sections["model"].items() if key not in size_keys(ModelConfig)}
        return self.with_section("model", {**kept, **sizes})

    def with_solver(self, steps: int, guidance: float) -> Self:
        return self.with_keys("generation", {"steps": steps}).with_keys("training", {"guidance": guidance})

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for part, weights in self.weights.items():
            arrays = {name: np.ascontiguousarray((weights / name).read()) for name in weights.tensors}
            _write(folder / f"{part}.safetensors", safetensors.numpy.save(arrays))
        _write(folder / _TOKENIZER, self.tokenizer)
        _write(folder / _CONFIG, json.dumps(self.sections, indent=1).encode())


def _write(path: Path, data: bytes) -> None:
    with atomic_write(path) as file:
        file.write(data)
