"""How a family is put into a GGUF, and which type each tensor gets."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from alento.checkpoints.storage import F16, Q8_0, STORAGES, Storage
from alento.checkpoints.weights import StoredTensor
from alento.errors import InputError

TYPES = (*STORAGES, "orig")

Rule: TypeAlias = tuple[str, str]  # a full name, or its start and a *; and one of TYPES


@dataclass(frozen=True)
class Recipe:
    family: str  # as audio.cpp calls it
    namespaces: tuple[str, ...]
    files: Mapping[str, str]  # by their role in audio.cpp's description of the model
    floors: Sequence[Rule]  # the tensors that need more precision than a small type has
    optional_files: Mapping[str, str] = field(default_factory=dict)

    @property
    def spec(self) -> str:
        """The shortest description that audio.cpp takes."""
        source: dict[str, object] = {"format": "gguf", "roots": {"model": ".", "weights": "$gguf"}}
        for key, files in (("files", self.files), ("optional_files", self.optional_files)):
            source |= {key: {role: f"model:{name}" for role, name in files.items()}} if files else {}
        source["tensors"] = {name: {"source": "weights:", "prefix": name} for name in self.namespaces}
        return json.dumps({"family": self.family, "sources": [source]})

    def storage(self, name: str, tensor: StoredTensor, wanted: str, rules: Sequence[Rule]) -> Storage:
        rules = [*rules, *(() if wanted in ("f32", "orig") else self.floors)]
        if kept := next((kind for pattern, kind in rules if matches(pattern, name)), None):
            if kept == Q8_0.name and not _is_in_blocks(tensor):
                raise InputError(f"{name} is not a matrix whose rows divide by 32, so not q8_0; change --keep-type")
            return STORAGES.get(kept, tensor.storage)
        if wanted != Q8_0.name:
            return STORAGES.get(wanted, tensor.storage) if tensor.shape else tensor.storage
        if "embed" in name.lower() or "codebook" in name.lower():
            return F16
        return Q8_0 if name.endswith(".weight") and _is_in_blocks(tensor) else tensor.storage


def matches(pattern: str, name: str) -> bool:
    return name.startswith(pattern[:-1]) if pattern.endswith("*") else name == pattern


def _is_in_blocks(tensor: StoredTensor) -> bool:
    return len(tensor.shape) == 2 and Q8_0.size(tensor.shape) is not None
