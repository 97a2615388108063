"""audio.cpp's families, back ends and session options."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from alento.checkpoints.gguf.reading import gguf_in
from alento.engines import Runtime
from alento.engines.cores import usable_cores
from alento.engines.engine import Precision
from alento.errors import InputError, Report
from alento.synthesis.loading import family_of

FAMILY_NAMES = {"sopro": "sopro_tts", "vieneu": "vieneu_v3_turbo"}
ALIASES = dict.fromkeys(("sopro_tts", "sopro", "sopro_v2", "sopro_v2_turbo"), "sopro")
ALIASES |= dict.fromkeys(("vieneu_v3_turbo", "vietneu_tts"), "vieneu")

_DEVICES = {"cpu": "cpu", "best": "cpu", "cuda": "cuda:{}", "hip": "cuda:{}", "rocm": "cuda:{}", "metal": "mps"}
_WEIGHT_TYPES = ("native", "f32", "f16", "bf16", "q8_0")
_ONLY_MEMORY = re.compile(r"mem_saver|\w+_cache_slots|\w+_(arena|context)_mb")


@dataclass(frozen=True)
class Session:
    family: str  # our name for it
    model: str
    runtime: Runtime
    defaults: dict[str, object]  # request options


@dataclass(frozen=True)
class Hardware:
    backend: str = "cpu"
    device: int = 0
    threads: int | None = None


def open_session(
    model: Path, family: str | None, hardware: Hardware, options: Mapping[str, str], note: Report
) -> Session:
    if not model.exists():
        raise InputError(f"there is no model at {model}; give a folder or a GGUF file")
    if family is not None and family not in ALIASES:
        raise InputError(f"Alento does not run the family {family!r}; choose {' or '.join(FAMILY_NAMES.values())}")
    source = str((model.is_dir() and gguf_in(model)) or model.absolute())
    if (found := family_of(source)) not in FAMILY_NAMES or found != ALIASES.get(family or "", found):
        raise InputError(
            f"{model} holds {FAMILY_NAMES.get(found, found)}, not {family}; change the family or the model"
        )
    if hardware.backend not in _DEVICES:
        raise InputError(f"Alento has no back end {hardware.backend!r}; choose one of {', '.join(_DEVICES)}")
    defaults: dict[str, object] = {"stereo": True, "phonemes": True} if found == "vieneu" else {}
    precision: Precision = "int8"
    for key, value in options.items():
        prefix, _, name = key.rpartition(".")
        if prefix and ALIASES.get(prefix) != found:
            note(f"{key} is for another family, and is ignored")
        elif name == "language":
            defaults["language"] = value
        elif name in ("weight_type", "matmul_weight_type", "talker_weight_type", "conv_weight_type"):
            if value not in _WEIGHT_TYPES:
                raise InputError(f"{key} cannot be {value!r}; choose one of {', '.join(_WEIGHT_TYPES)}")
            if name != "conv_weight_type":
                precision = "int8" if value == "q8_0" else "f32"
            if value not in ("f32", "q8_0") or name == "conv_weight_type":
                note(f"{key}={value} runs in float32, which holds every such weight")
        elif found == "vieneu" and name in ("g2p_dict_file", "g2p_dict", "g2p_library"):
            defaults |= {} if name == "g2p_library" else {"phonemes": False}
            note(f"{key} is not read: sea-g2p and its dictionary are built in")
        elif _ONLY_MEMORY.fullmatch(name):
            note(f"{key} is ignored: it does not change the speech, and Alento sizes its own memory")
        elif found == "sopro" and not prefix:
            note(f"{key} is not an option of Sopro's, and is ignored")
        else:
            raise InputError(f"unknown session option {key!r}; leave it out")
    threads = hardware.threads and min(hardware.threads, usable_cores())
    device = _DEVICES[hardware.backend].format(hardware.device)
    return Session(found, source, Runtime(precision, threads, None, device), defaults)
