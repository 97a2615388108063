"""From what the user calls a voice to one that a family is ready to speak in."""

import numbers
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

from alento.errors import InputError, Report, warn
from alento.families.protocol import Family
from alento.text.languages import language_code
from alento.voices.archive import is_archive, read_archive
from alento.voices.contents import MAX_RECORDING_BYTES, Contents, Recording
from alento.voices.library import Library
from alento.voices.packaged import read_packaged
from alento.voices.speech import findings_of
from alento.voices.voice import Voice, contents_of

VoiceSource: TypeAlias = Voice | str | os.PathLike[str]

VOICE_SETTINGS = ("ref_seconds", "denoise")  # which come among a request's options, but are for `cast`
MIN_REF_SECONDS, MAX_REF_SECONDS = 1, 24  # with the search for a pause, Sopro's encoder holds no more


@dataclass(frozen=True)
class Found:
    contents: Contents
    saved_at: Path | None = None  # its place in the library


def find_stored(source: VoiceSource) -> Found | None:
    """A saved voice, a `.voice` file, a packaged voice or a recording. If None, it can only be a preset."""
    if isinstance(source, Voice):
        return Found(contents_of(source))
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"a voice is a path, a name or a Voice, not {type(source).__name__}")
    if isinstance(source, str) and (saved := Library().find(source)):
        return Found(read_archive(saved), saved)
    path = Path(source).expanduser()
    try:
        if path.is_dir() or (path.suffix.lower() == ".txt" and path.is_file()):
            return Found(Contents(read_packaged(path)))
        if not path.is_file():
            return None
        if is_archive(path):
            return Found(read_archive(path))
        if path.stat().st_size > MAX_RECORDING_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_RECORDING_BYTES >> 30} GB; cut out a minute of it")
        return Found(Contents(Recording(path.name, path.read_bytes())))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def no_such_voice(source: VoiceSource) -> InputError:
    return InputError(f"there is no file, saved voice or preset called {str(source)!r}; {Library().summary()}")


def cast(
    family: Family,
    source: VoiceSource | Found | None,
    *,
    language: str | None = None,
    ref_seconds: float | None = None,
    denoise: bool | None = None,
    report: Report = warn,
) -> Contents:
    """Settings that are None stay as the voice has them. With no source, the family's default voice."""
    language = None if language is None else language_code(language)
    if source is None:
        found = Found(family.default_voice(language))
    elif isinstance(source, Found):
        found = source
    elif stored := find_stored(source):
        found = stored
    elif isinstance(source, str) and (preset := family.preset(source)):
        found = Found(preset)
    else:
        raise no_such_voice(source)
    voice = replace(
        found.contents,
        language=language or found.contents.language,
        ref_seconds=found.contents.ref_seconds if ref_seconds is None else _seconds(ref_seconds),
        denoise=found.contents.denoise if denoise is None else bool(denoise),
    )
    derived_before = set(voice.derived)
    family.prepare(voice)
    if set(voice.derived) != derived_before:
        for flaw in findings.warnings if (findings := findings_of(voice)) else ():
            report(f"{voice.source.name}: {flaw}")
        if found.saved_at:
            Library().refresh(found.saved_at, voice)
    return voice


def _seconds(value: object) -> float:
    if isinstance(value, numbers.Real) and MIN_REF_SECONDS <= float(value) <= MAX_REF_SECONDS:
        return float(value)
    raise InputError(f"ref_seconds must be a number from {MIN_REF_SECONDS} to {MAX_REF_SECONDS}, not {value!r}")
