"""From what a client calls a voice to the voice. A client's name is never taken for a path."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from alento.caching import LruCache
from alento.casting import Found, find_stored, no_such_voice
from alento.checkpoints.identity import file_version
from alento.errors import InputError
from alento.families import vieneu
from alento.families.protocol import Family
from alento.server.refusals import Refusal
from alento.server.settings import Settings
from alento.synthesis.selection import preset_family
from alento.voices.archive import read_language
from alento.voices.contents import Contents, Recording
from alento.voices.library import Library

DEFAULT = "default"

_OPENAI_VOICES = "alloy ash ballad cedar coral echo fable marin nova onyx sage shimmer verse".split()
_KEPT = 8


@dataclass(frozen=True)
class Listed:
    id: str
    kind: str  # default, saved or preset
    language: str | None


class Voices:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._recent: LruCache[Found | None] = LruCache(_KEPT)  # each with what the models derived from it

    def listed(self) -> list[Listed]:
        saved = []
        for path in Library().paths():
            with suppress(InputError):  # a damaged file says so when it is used
                saved.append(Listed(path.stem, "saved", read_language(path)))
        others = [Listed(DEFAULT, "default", None), *(Listed(name, "preset", "vi") for name in vieneu.PRESETS)]
        others = [voice for voice in others if voice.id not in {own.id.lower() for own in saved}]
        return sorted([*others, *saved], key=lambda voice: ("default", "saved", "preset").index(voice.kind))

    def find(self, wanted: str | Path | Recording | Found | None) -> Found | str | None:
        """A string that comes back can only be a preset's name. None is the model's own voice."""
        if isinstance(wanted, Found):
            return wanted
        if isinstance(wanted, Recording):
            return self._recent.get(wanted.sha256, lambda: Found(Contents(wanted)))
        if isinstance(wanted, Path):
            if found := self._read(real := self.allowed(wanted), real):
                return found
            raise no_such_voice(wanted)
        name = (wanted or "").strip() or DEFAULT
        if saved := Library().find(name):
            return self._read(saved, name)
        if name.lower() not in (DEFAULT, *_OPENAI_VOICES):
            return name
        if (owners := self._settings.voice) is None:
            return None
        return self._read(Library().find(owners) or Path(owners).expanduser(), owners) or owners

    def preset(self, family: Family, name: str) -> Found:
        def load() -> Found | None:
            try:
                return Found(found) if (found := family.preset(name)) else None
            except InputError as error:
                raise InputError(f"{error}; {Library().summary()}") from error

        if found := self._recent.get((id(family), name), load):
            return found
        if other := preset_family(name):
            raise Refusal(400, f"{family.name} cannot speak in the voice {name!r}; choose the model {other}", "voice")
        raise self.unknown(name)

    def unknown(self, name: str) -> Refusal:
        names = ", ".join(voice.id for voice in self.listed())
        return Refusal(400, f"there is no voice called {name!r}; the voices are {names}", "voice")

    def allowed(self, path: Path) -> Path:
        with suppress(ValueError):  # a null byte
            real = Path(os.path.realpath(path))
            if any(real.is_relative_to(folder) for folder in self._settings.allowed_folders):
                # A packaged voice is read from the files in its folder, any of which may be a link.
                inner = map(os.path.realpath, real.glob("*.txt")) if os.path.isdir(real) else ()  # noqa: PTH112
                if all(Path(file).parent == real for file in inner):
                    return real
        remedy = "send the recording as base64, or start the server with --allow-folder FOLDER"
        raise Refusal(403, f"that path is outside the folders that this server may read; {remedy}", "voice_ref")

    def _read(self, path: Path, source: str | Path) -> Found | None:
        try:
            version = file_version(path)
        except OSError:
            return None
        if path.is_dir():  # whose time says nothing of its files
            return find_stored(source)
        return self._recent.get(version, lambda: find_stored(source))
