"""audio.cpp's `server.json`. Its paths are relative to the file."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ValidationError

from alento.audiocpp.batches import first_error
from alento.audiocpp.session import ALIASES, Hardware, Session, open_session
from alento.audiocpp.voices import inlined
from alento.errors import InputError, Report
from alento.text.files import read_text_file
from alento.voices.resolver import ResolvedVoice, resolve_voice


class _Preset(BaseModel):
    voice_ref: Path | None = None
    voice_id: str | None = None
    options: dict[str, object] = {}


class _Model(BaseModel):
    id: str
    family: str
    path: Path
    lazy: bool | None = None
    load_options: dict[str, object] = {}
    session_options: dict[str, object] = {}
    voice_presets: dict[str, _Preset] = {}
    default_voice_preset: _Preset | str | None = None


class _Config(BaseModel):
    host: str = "127.0.0.1"
    port: int = 8080
    backend: str = "cpu"
    device: int = 0
    threads: int | None = None
    lazy_load: bool = False
    cors_origins: object = None
    voice_dir: Path | None = None
    models: list[_Model]


@dataclass(frozen=True)
class Preset:
    voice: ResolvedVoice | str  # a string is a name, as a client would send it
    options: dict[str, object]


@dataclass(frozen=True)
class Entry:
    session: Session
    preload: bool
    presets: Mapping[str, Preset]  # the default one is under the empty name
    voice_folder: Path | None

    def preset(self, name: str) -> Preset | Path | None:
        """Return the preset of that name, else the recording of that name in the voice folder."""
        recordings = self.voice_folder.glob("*.wav") if self.voice_folder else ()
        return self.presets.get(name) or next((path for path in recordings if path.stem == name), None)


@dataclass(frozen=True)
class ServerConfig:
    host: str
    port: int
    entries: dict[str, Entry]  # by id
    voice_folder: Path | None


def read_server_config(path: Path, note: Report) -> ServerConfig:
    try:
        config = _Config.model_validate_json(read_text_file(path))
    except ValidationError as error:
        raise InputError(f"{path} is not audio.cpp's server config ({first_error(error)}); correct it") from error
    if config.cors_origins:
        note("cors_origins is ignored: other web pages may never use this server")
    root, hardware = path.parent, Hardware(config.backend, config.device, config.threads)
    voices = (root / config.voice_dir).resolve() if config.voice_dir else None
    entries: dict[str, Entry] = {}
    for model in config.models:
        if model.family not in ALIASES:
            note(f"the model {model.id} is left out: Alento does not run {model.family}")
            continue
        if model.id.lower() in map(str.lower, entries):
            raise InputError(f"{path} has two models called {model.id}; rename one")
        options = {key: str(value) for key, value in (model.load_options | model.session_options).items()}
        session = open_session(root / model.path, model.family, hardware, options, note)
        lazy = config.lazy_load if model.lazy is None else model.lazy
        entries[model.id] = Entry(session, not lazy, _presets(model, root), voices)
    return ServerConfig(config.host, config.port, entries, voices)


def _presets(model: _Model, root: Path) -> dict[str, Preset]:
    def read(preset: _Preset) -> Preset:
        voice = resolve_voice(root / preset.voice_ref) if preset.voice_ref else preset.voice_id
        return Preset(voice, inlined(preset.options, root.joinpath))

    presets = {name: read(preset) for name, preset in model.voice_presets.items()}
    if isinstance(default := model.default_voice_preset, str) and default not in presets:
        raise InputError(f"the model {model.id} has no preset {default!r}; correct its default_voice_preset")
    return presets | ({"": presets[default] if isinstance(default, str) else read(default)} if default else {})
