"""What a voice is made of."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

from alento.arrays import Array

Arrays: TypeAlias = dict[str, Array]

MAX_RECORDING_BYTES = 2 << 30


@dataclass(frozen=True)
class Recording:
    """The original, byte for byte. Its owner may never be able to make another."""

    name: str
    data: bytes = field(repr=False)

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()


@dataclass(frozen=True)
class Preset:
    """A ready-made voice that is a model in itself, so that its name is all there is to keep."""

    family: str
    name: str


@dataclass(frozen=True, eq=False)
class Packaged:
    """A voice that came with no recording. These arrays are then its source, and never a cache."""

    name: str
    embedding: Array = field(repr=False)  # float32 [dimensions]
    codes: Array | None = field(repr=False)  # [frames, codebooks]


Source: TypeAlias = Recording | Preset | Packaged


@dataclass(frozen=True, eq=False)
class Contents:
    source: Source
    language: str | None = None
    ref_seconds: float | None = None  # how much of the recording to use; None leaves it to the model
    denoise: bool = True  # for the families that have a denoiser
    # Only a cache: what each family made of the source, under a key that names the weights and the settings.
    derived: dict[str, Arrays] = field(default_factory=dict, repr=False)
    saved_at: Path | None = None  # its file, if it is in the library
