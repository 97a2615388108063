"""The models and voices of one job, each made ready once."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from alento.casting import VOICE_SETTINGS, cast, find_stored
from alento.checkpoints.identity import identify
from alento.engines import Runtime
from alento.errors import Report
from alento.families.protocol import Family, Synthesizer
from alento.jobs.pieces import ModelOrder, Performer, Piece, digest
from alento.jobs.studio import home_of
from alento.synthesis.loading import FAMILIES, load_family
from alento.synthesis.selection import select_family
from alento.text.languages import Detector, is_vietnamese
from alento.voices.contents import Contents, Packaged, Recording, Source

_OPENING_CHARACTERS = 4000


@dataclass(frozen=True)
class _Receipt(Recording):
    """All that a prepared voice needs of its recording, which therefore never travels."""

    digest: str = ""

    @property
    def sha256(self) -> str:
        return self.digest


@dataclass
class Company:
    model: str | None
    runtime: Runtime
    report: Report
    _families: dict[str, Family] = field(default_factory=dict)
    _performers: dict[object, Performer] = field(default_factory=dict)

    def family(self, piece: Piece) -> Family:
        return self._families[piece.performer.model.source]

    def prepare(self, voice: str | None, options: Mapping[str, Any], text: str) -> tuple[Performer, dict[str, object]]:
        """Who says the text, and with which options; these are checked."""
        speaking = {name: value for name, value in options.items() if name not in VOICE_SETTINGS}
        settings, language = {name: options.get(name) for name in VOICE_SETTINGS}, options.get("language")
        key = (voice, repr(settings), repr(language), is_vietnamese(text))
        if key not in self._performers:
            self._performers[key] = self._cast(voice, settings, language, text)
        self._narrator(performer := self._performers[key], speaking)
        return performer, speaking

    def prepare_for_all(
        self, voice: str | None, options: Mapping[str, Any], text: str, declared: str | None = None
    ) -> tuple[Performer, dict[str, object]]:
        """In one language throughout, since a heading or a cue is too short to show its own."""
        performer, speaking = self.prepare(voice, options, text[:_OPENING_CHARACTERS])
        narrator = self._narrator(performer, speaking)
        if narrator.language is None and narrator.options.rewrites_text:
            (detector := Detector(narrator.languages)).read(text[:_OPENING_CHARACTERS])
            stated = (declared or "").lower()[:2]  # which exporters often leave at their default
            guess = stated if stated in narrator.languages else detector.language(sure=False)
            speaking["language"] = detector.language(sure=True) or guess
        return performer, speaking

    def languages(self, performer: Performer) -> tuple[str, ...]:
        return self._narrator(performer, {}).languages

    def option_names(self, performer: Performer) -> set[str]:
        return {*VOICE_SETTINGS, *(option.name for option in fields(self._narrator(performer, {}).options))}

    def _narrator(self, performer: Performer, options: Mapping[str, object]) -> Synthesizer:
        return self._families[performer.model.source].synthesizer(performer.voice, options, streaming=False)

    def _cast(self, name: str | None, settings: dict[str, Any], language: str | None, text: str) -> Performer:
        found = None if name is None else find_stored(name) or name
        source = self.model or select_family(found, language, text)
        if is_local := source.lower() not in FAMILIES and (path := Path(source).expanduser().absolute()).exists():
            source = str(path)
        if source not in self._families:
            self._families[source] = load_family(source, self.runtime)
        family = self._families[source]
        voice = cast(family, found, language=language if found is None else None, report=self.report, **settings)
        files = family.files(voice)
        names = tuple(file.relative_to(home_of(path)).as_posix() for file in files) if is_local else ()
        model = ModelOrder(source, self.runtime, identify(files), names)
        engine = [version("alento"), model.identity, family.engine_label, family.precision_label]
        manner = [_fingerprint(voice.source), voice.language, voice.ref_seconds, voice.denoise]
        return Performer(model, _light(voice), digest(engine, manner))


def _fingerprint(source: Source) -> str:
    if isinstance(source, Packaged):
        arrays = [array.tobytes() for array in (source.embedding, source.codes) if array is not None]
        return hashlib.sha256(b"".join(arrays)).hexdigest()
    return source.sha256 if isinstance(source, Recording) else source.name


def _light(voice: Contents) -> Contents:
    if not isinstance(source := voice.source, Recording):
        return voice
    return replace(voice, source=_Receipt(source.name, b"", source.sha256))
